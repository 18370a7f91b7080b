#include "client/compiler/tools.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/shared/elf_magic.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The families come first, so that their rows here are those of families.def. */
static const struct {
  tool_kind kind;
  const char *const *names;
} known_tools[] = {
#define FAMILY(table, ...) {TOOL_COMPILER, NAMES(__VA_ARGS__)},
#include "client/compiler/families.def"
#undef FAMILY
    {TOOL_LINKER, NAMES("ld", "ld.bfd", "ld.gold", "ld.lld", "lld", "mold", "ld.mold")},
    {TOOL_ARCHIVER, NAMES("ar")},
    {TOOL_DISTCC, NAMES("distcc")},
    {TOOL_SCCACHE, NAMES("sccache")},
};

static tool_identity look_up(const char *name, size_t length, bool follows_target) {
  for (unsigned row = 0; row < sizeof known_tools / sizeof *known_tools; row++) {
    for (const char *const *listed = known_tools[row].names; *listed; listed++) {
      bool takes_target = **listed != '^';
      const char *known = takes_target ? *listed : *listed + 1;
      if (strlen(known) == length && memcmp(known, name, length) == 0 &&
          (takes_target || !follows_target))
        return (tool_identity){known_tools[row].kind, known, row};
    }
  }
  return (tool_identity){.kind = TOOL_NONE};
}

/* A target may come before the tool's own name, and a version or variant after it. */
tool_identity tool_named(const char *name) {
  const char *end = name + strlen(name);
  for (const char *dash = strchr(name, '-'); dash; dash = strchr(dash + 1, '-')) {
    if (dash[1] >= '0' && dash[1] <= '9') {
      end = dash;
      break;
    }
  }
  const char *start = end;
  while (start > name && start[-1] != '-')
    start--;
  return look_up(start, (size_t)(end - start), start != name);
}

tool_identity tool_at(const char *path) {
  tool_identity found = {.kind = TOOL_NONE};
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0)
    return found;
  char link[32];
  char real[PATH_MAX];
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  ssize_t length = readlink(link, real, sizeof real - 1);
  if (length > 0 && real[0] == '/') {
    real[length] = '\0';
    found = tool_named(strrchr(real, '/') + 1);
  }
  if (found.kind != TOOL_NONE && !elf_is_open_as(fd))
    found = (tool_identity){.kind = TOOL_NONE};
  close(fd);
  return found;
}

static bool is_listed(const char *word, const char *const *list) {
  while (*list && strcmp(word, *list) != 0)
    list++;
  return *list;
}

static bool has_listed_prefix(const char *word, const char *const *list) {
  while (*list && strncmp(word, *list, strlen(*list)) != 0)
    list++;
  return *list;
}

/* Assembly is not among them: it has no steps, and assemblers are called in the same way. */
static bool is_code_file(const char *word) {
  static const char *const extensions[] = {
      "c",   "i",    "cc",  "cp",  "cpp", "cxx", "c++", "C",   "CPP", "ii",  "m",
      "mi",  "mm",   "M",   "mii", "f",   "for", "ftn", "fpp", "f90", "f95", "f03",
      "f08", "F",    "FOR", "FTN", "FPP", "F90", "F95", "F03", "F08", "cu",  "hip",
      "cl",  "cppm", "ll",  "bc",  "rs",  "o",   "obj", "a",   NULL};
  const char *dot = strrchr(word, '.');
  /* A shell's command may end in such a name too. */
  return dot && is_listed(dot + 1, extensions) && (!strchr(word, ' ') || access(word, F_OK) == 0);
}

static bool is_response_file(const char *word) {
  struct stat status;
  return word[0] == '@' && stat(word + 1, &status) == 0 && S_ISREG(status.st_mode);
}

bool tool_is_called_like_compiler(char *const argv[]) {
  bool has_code = false;
  bool has_request = false;
  for (size_t i = 1; argv[i]; i++) {
    const char *word = argv[i];
    if (is_response_file(word))
      return true;
    if (word[0] == '-') {
      has_code |= has_listed_prefix(word, NAMES("-x", "-Wl,"));
      has_request |=
          is_listed(word, NAMES("-c", "-S")) ||
          has_listed_prefix(word, NAMES("-o", "-O", "-flto", "-C", "--crate-", "--emit"));
      i += strcmp(word, "-o") == 0 && argv[i + 1];
    } else if (is_code_file(word)) {
      has_code = true;
    } else if (i == 1 && !is_listed(word, NAMES("cc", "c++"))) {
      /* Unless it is as in `zig cc`, it is a script to interpret or a program to launch. */
      return false;
    }
  }
  return has_code && has_request;
}

/* It looks static, but it heeds LD_PRELOAD. And what ldd asks of it must not reach the wrapper. */
static bool is_dynamic_loader(const char *path) {
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  return strncmp(name, "ld", 2) == 0 && strstr(name, ".so");
}

program_form tool_form(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0)
    return FORM_NONE;
  char start[SELFMAG] = "";
  (void)!pread(fd, start, sizeof start, 0);
  program_form form = memcmp(start, "#!", 2) == 0 ? FORM_SCRIPT : FORM_NONE;
  if (elf_begins(start, sizeof start) && !is_dynamic_loader(path))
    form = elf_is_static(fd) ? FORM_STATIC : FORM_DYNAMIC;
  close(fd);
  return form;
}
