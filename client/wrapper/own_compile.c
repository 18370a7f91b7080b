#include "client/wrapper/own_compile.h"

#include <elf.h>

#include "client/compiler/baseline.h"
#include "client/compiler/examine.h"
#include "client/shared/held_notes.h"
#include "client/shared/inputs.h"
#include "client/wrapper/held.h"
#include "lib/support/text.h"

#define LLVM_LTO "LLVM bitcode"
#define GCC_LTO "GCC's LTO objects"

static char *read_text(const char *path) {
  char *text = NULL;
  if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents(path, &text, NULL, NULL);
  return text;
}

static char *kept_path(const tool_call *self, digest name, const char *extension) {
  return g_strconcat(self->folder, "/inputs/", digest_to_hex(name).text, extension, NULL);
}

/* ---- The dependency file ---- */

/* A rule names its target, which may differ from one build to the next. */
static char *rule_path(const tool_call *self, const command *compile, const char *key) {
  digest name = digest_of(key, strlen(key));
  command_digest(compile, ROLE_DEPENDENCY | ROLE_OUTPUT, &name);
  return kept_path(self, name, ".rule");
}

/* Such a header may change with the plan, and the build must then hold the file anew. */
static bool has_other_generated_input(const tool_call *self, const char *held, const char *own) {
  g_autoptr(GPtrArray) names = inputs_parse_rule(held);
  for (guint i = 0; i < names->len; i++) {
    Tree__Stamp stamp;
    if (!strstr(own, path_name(names->pdata[i])) && file_stamp(names->pdata[i], &stamp) &&
        stamp.changed_ns >= self->current.trial->began_ns)
      return true;
  }
  return false;
}

void own_compile_restore_rule(const tool_call *self, const command *compile, const char *key) {
  g_autofree char *path = compile->dependency_file ? rule_path(self, compile, key) : NULL;
  g_autofree char *own = read_text(path);
  g_autofree char *held = read_text(compile->dependency_file);
  if (own && !(held && has_other_generated_input(self, held, own)))
    file_publish(compile->dependency_file, own, strlen(own), NULL);
}

/* ---- The object ---- */

static char *name_machine(unsigned number) {
  static const struct {
    unsigned number;
    const char *name;
  } machines[] = {{EM_X86_64, "x86-64"}, {EM_386, "x86"},      {EM_AARCH64, "AArch64"},
                  {EM_ARM, "Arm"},       {EM_RISCV, "RISC-V"}, {EM_PPC64, "PowerPC"},
                  {EM_PPC, "PowerPC"},   {EM_S390, "s390"},    {EM_MIPS, "MIPS"}};
  for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
    if (machines[i].number == number)
      return g_strdup(machines[i].name);
  return g_strdup_printf("machine %u", number);
}

typedef struct object_form {
  /* Such as "64-bit objects for x86-64", for g_free. It is NULL unless the output is ELF. */
  char *target;
  /* LLVM_LTO, GCC_LTO or NULL. */
  const char *lto;
} object_form;

static bool has_text(const uint8_t *data, size_t size, const char *text) {
  return memmem(data, size, text, strlen(text));
}

static object_form read_form(const char *path) {
  g_autoptr(GBytes) content = file_map(path);
  size_t size = 0;
  const uint8_t *data = content ? g_bytes_get_data(content, &size) : NULL;
  if (size < sizeof(Elf32_Ehdr))
    return (object_form){0};
  if (memcmp(data, ELFMAG, SELFMAG) != 0)
    return (object_form){.lto = memcmp(data, "BC\xc0\xde", 4) == 0 ? LLVM_LTO : NULL};
  bool big = data[EI_DATA] == ELFDATA2MSB;
  const uint8_t *field = data + offsetof(Elf32_Ehdr, e_machine);
  g_autofree char *machine = name_machine(field[big] | (unsigned)field[!big] << 8);
  return (object_form){g_strdup_printf("%d-bit objects for %s%s",
                                       data[EI_CLASS] == ELFCLASS64 ? 64 : 32,
                                       big ? "big-endian " : "", machine),
                       has_text(data, size, ".gnu.lto_.symtab.") ? GCC_LTO : NULL};
}

static char *target_path(const tool_call *self, const char *key) {
  return kept_path(self, digest_of(key, strlen(key)), ".target");
}

static char *ask_version(const GPtrArray *driver) {
  g_autoptr(GPtrArray) question = arguments_copy((char **)driver->pdata);
  arguments_add(question, "--version", NULL);
  return examine_output((const char *const *)question->pdata) ?: g_strdup("");
}

/* `name` is such as "gcc 12.2.0", and `banner` is what the good compiler says for --version. */
static bool is_same_maker(const char *name, const char *banner) {
  return g_str_has_prefix(name, "gcc ") == (strstr(banner, "Free Software Foundation") != NULL);
}

static bool is_same_release(const char *name, const char *banner) {
  g_autofree char *own = text_last_match("([0-9]+\\.[0-9.]*[0-9])", name);
  g_autofree char *first_line = g_strndup(banner, strcspn(banner, "\n"));
  return own && strstr(first_line, own) && is_same_maker(name, banner);
}

/* `lto` is that of the held object's form. */
static char *why_compilers_clash(const command *compile, const char *shown, const char *lto,
                                 bytes own_name, const GPtrArray *driver) {
  bool is_fortran = baseline_compiles_fortran(compile);
  if (!lto && !is_fortran)
    return NULL;
  g_autofree char *own = bytes_to_text(own_name);
  g_autofree char *good = arguments_quote(driver);
  g_autofree char *banner = ask_version(driver);
  if (is_fortran && *banner && !is_same_maker(own, banner))
    return g_strdup_printf("the Fortran objects of %s and %s, as for %s, need different run-time "
                           "libraries and cannot be mixed. Give another version of the build's "
                           "compiler as the good one",
                           good, own, shown);
  if (lto && !is_same_release(own, banner))
    return g_strdup_printf("the good compiler %s makes %s, as for %s, which cannot be mixed with "
                           "the objects of %s. Add --good-flags=-fno-lto, or build without LTO",
                           good, lto, shown, own);
  return NULL;
}

static char *why_unmixable(const tool_call *self, const command *compile, const char *key,
                           const Tree__Compiler *compiler, const GPtrArray *spelled) {
  g_autofree char *path = target_path(self, key);
  g_autofree char *own_target = read_text(path);
  object_form held = read_form(compile->output);
  g_autofree char *held_target = held.target;
  g_autofree char *source = path_absolute(compile->source);
  g_autofree char *shown = path_relative(source, self->root);
  if (own_target && held_target && !g_str_equal(own_target, held_target))
    return g_strdup_printf("the baseline makes %s, as for %s, and the build makes %s. The two "
                           "cannot be mixed: give the baseline the build's target",
                           held_target, shown, own_target);
  if (!held_baseline(self)->n_compiler)
    return NULL;
  g_autoptr(GPtrArray) driver = held_driver(self, spelled);
  return why_compilers_clash(compile, shown, held.lto, compiler->name, driver);
}

void own_compile_compare_objects(const tool_call *self, const command *compile, const char *key,
                                 const Tree__Compiler *compiler, const GPtrArray *spelled) {
  g_autofree char *known = held_notes_read(self->folder, HELD_NOTE_UNMIXABLE);
  if (known || !self->current.trial->links_held)
    return;
  g_autofree char *why = why_unmixable(self, compile, key, compiler, spelled);
  if (why)
    held_notes_add(self->folder, HELD_NOTE_UNMIXABLE, why);
}

void own_compile_keep(const tool_call *self, const command *compile, const char *key) {
  g_autofree char *rule = read_text(compile->dependency_file);
  g_autofree char *path = rule_path(self, compile, key);
  if (rule)
    file_publish(path, rule, strlen(rule), NULL);
  g_autofree char *target = self->current.trial->census ? read_form(compile->output).target : NULL;
  g_autofree char *other_path = target_path(self, key);
  if (target)
    file_publish(other_path, target, strlen(target), NULL);
}
