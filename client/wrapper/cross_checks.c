#include "client/wrapper/cross_checks.h"

#include <elf.h>
#include <stdio.h>
#include <unistd.h>

#include "client/checks/log_path.h"
#include "client/compiler/examine.h"
#include "client/compiler/stock_flags.h"
#include "client/shared/install.h"

/* The driver's program, and its options that choose a target. */
#define ENV_TARGET_DRIVER "BISECT_TARGET_DRIVER"

void cross_checks_offer_driver(const tool_call *self, const command *link) {
  static const char *const choose_target[] = {"-target", "--target", "--sysroot", "--gcc-",
                                              "-B",      "-mabi=",   NULL};
  g_autoptr(GPtrArray) driver = arguments_copy((char *[]){(char *)self->program, NULL});
  for (guint i = 1; i < link->arguments->len; i++) {
    const char *option = link->options[i] ?: link->options[i - 1];
    if (link->roles[i] == ROLE_FLAG && option && option_has_prefix(option, choose_target))
      arguments_add(driver, link->arguments->pdata[i], NULL);
  }
  g_autofree char *quoted = arguments_quote(driver);
  setenv(ENV_TARGET_DRIVER, quoted, 1);
}

static bool read_header(const char *path, Elf64_Ehdr *header) {
  g_autoptr(GBytes) content = file_map(path);
  if (!content || g_bytes_get_size(content) < sizeof *header)
    return false;
  memcpy(header, g_bytes_get_data(content, NULL), sizeof *header);
  return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

/* On other machines the checks' system calls take other arguments, so the checks could compile and
 * then see nothing. */
static bool checks_work_on(const Elf64_Ehdr *target) {
  return target->e_ident[EI_CLASS] == ELFCLASS64 && target->e_ident[EI_DATA] == ELFDATA2LSB &&
         target->e_machine != EM_MIPS;
}

static bool needs_own_checks(const link_line *line, const char *native_checks) {
  Elf64_Ehdr native, target;
  if (!read_header(native_checks, &native))
    return false;
  /* A shared object may be the linker's own plugin. */
  for (guint i = 0; i < line->files->len; i++)
    if (read_header(line->files->pdata[i], &target) && target.e_type == ET_REL)
      return target.e_machine != native.e_machine && checks_work_on(&target);
  return false;
}

static bool compile(const char *driver, const char *source, const char *log_path,
                    const char *object) {
  g_autofree char *flags_file = path_with_extension(source, ".flags");
  g_autofree char *flags = g_strconcat("@", flags_file, NULL);
  g_autofree char *escaped = g_strescape(log_path, NULL);
  g_autofree char *define = g_strdup_printf("-DCHECK_LOG_PATH=\"%s\"", escaped);
  g_autofree char *unfinished = g_strdup_printf("%s.%d", object, getpid());
  g_auto(GStrv) words = flags_split(driver);
  g_autoptr(GPtrArray) arguments = arguments_copy(words);
  arguments_add(arguments, flags, define);
  arguments_add(arguments, "-xc", source);
  arguments_add(arguments, "-o", unfinished);
  arguments_add(arguments, "-c", NULL);
  g_autofree char *complaint = NULL;
  if (examine_succeeds((const char *const *)arguments->pdata, NULL, &complaint))
    return rename(unfinished, object) == 0;
  fprintf(stderr, "bisectd: the checks do not compile for this target\n%s", complaint ?: "");
  return false;
}

char *cross_checks_get(const Tree__Experiment *experiment, const link_line *line) {
  const char *driver = getenv(ENV_TARGET_DRIVER);
  g_autofree char *native = bytes_to_text(experiment->checks);
  g_autofree char *installed = install_checks();
  g_autofree char *source = path_with_extension(installed, ".c");
  digest name;
  if (!driver || !needs_own_checks(line, native) || !file_digest(source, &name))
    return NULL;
  g_autofree char *log_path =
      g_strdup_printf("%.*s/" CHECK_LOG_NAME, BYTES_ARG(experiment->sightings_folder));
  digest_add_text(&name, driver);
  digest_add_text(&name, log_path);
  g_autofree char *extension = g_strdup_printf("-%.16s.o", digest_to_hex(name).text);
  g_autofree char *object = path_with_extension(native, extension);
  bool is_there = file_is_elf(object) || compile(driver, source, log_path, object);
  return is_there ? g_steal_pointer(&object) : NULL;
}
