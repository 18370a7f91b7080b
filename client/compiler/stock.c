#include "client/compiler/stock.h"

#include "client/compiler/family.h"
#include "lib/support/text.h"

/* ---- Defaults ---- */

static char *no_limit_flags(uint64_t limit G_GNUC_UNUSED) { return NULL; }

static const char *no_limit_guard(const char *compiler G_GNUC_UNUSED,
                                  const char *flags G_GNUC_UNUSED) {
  return "";
}

static stock_skip no_skip(const PB(Culprit) *culprit G_GNUC_UNUSED) { return (stock_skip){0}; }

static char *no_transformation_option(const PB(Transformation) *found G_GNUC_UNUSED,
                                      bool with_it G_GNUC_UNUSED) {
  return NULL;
}

static char *option_alone(const PB(Step) *step G_GNUC_UNUSED, const char *option) {
  return g_strdup(option);
}

static bool never_exact(const PB(Transformation) *found G_GNUC_UNUSED) { return false; }

static unsigned no_driver(const char *compiler G_GNUC_UNUSED) { return 0; }

static char *no_driver_line(const struct command *front_end G_GNUC_UNUSED,
                            const char *driver_line G_GNUC_UNUSED) {
  return NULL;
}

static const char *plain_assembly(bool link_time_optimized G_GNUC_UNUSED) { return "-S"; }

static void no_pass_cures(const char *pass G_GNUC_UNUSED, bool required G_GNUC_UNUSED,
                          unsigned major_version G_GNUC_UNUSED, GPtrArray *cures G_GNUC_UNUSED) {}

static char *no_function_cure(const char *symbol G_GNUC_UNUSED) { return NULL; }

static char *no_switch_flags(PB(Switch) change G_GNUC_UNUSED,
                             unsigned major_version G_GNUC_UNUSED) {
  return NULL;
}

stock_operations stock_with_defaults(const stock_operations *own) {
  static const char *const no_signatures[] = {NULL};
  static const stock_dump_format no_formats[] = {{NULL, NULL}};
  stock_operations all = own ? *own : (stock_operations){0};
  all.limit_flags = all.limit_flags ?: no_limit_flags;
  all.limit_guard = all.limit_guard ?: no_limit_guard;
  all.skip_step = all.skip_step ?: no_skip;
  all.transformation_option = all.transformation_option ?: no_transformation_option;
  all.transformation_flags = all.transformation_flags ?: option_alone;
  all.transformation_is_exact = all.transformation_is_exact ?: never_exact;
  all.driver_version = all.driver_version ?: no_driver;
  all.driver_line = all.driver_line ?: no_driver_line;
  all.assembly_flags = all.assembly_flags ?: plain_assembly;
  all.crash_signatures = all.crash_signatures ?: no_signatures;
  all.pass_cures = all.pass_cures ?: no_pass_cures;
  all.function_cure = all.function_cure ?: no_function_cure;
  all.switch_flags = all.switch_flags ?: no_switch_flags;
  all.dump_formats = all.dump_formats ?: no_formats;
  return all;
}

/* ---- Finding a table ---- */

stock_operations stock_of_compiler(bytes compiler) {
  const compiler_family *family = family_of_compiler(compiler);
  return stock_with_defaults(family ? family->stock : llvm_family.stock);
}

stock_operations stock_of_pipeline(const PB(Pipeline) *pipeline) {
  stock_operations all = stock_of_compiler(pipeline->compiler);
  if (pipeline_way(pipeline) == WAY(FILE))
    all.skip_step = no_skip;
  return all;
}

/* ---- Transformations ---- */

/* The name comes from the daemon, and must not turn one option into another. */
static bool is_safe_rule(bytes name) {
  g_autofree char *text = bytes_to_text(name);
  static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.";
  return g_ascii_isalnum(text[0]) && strspn(text, allowed) == name.len;
}

char *stock_transformation_option(const PB(Culprit) *culprit, bool with_it) {
  const PB(Transformation) *found = culprit->transformation;
  if (!found || !found->stock_number || !is_safe_rule(found->rule))
    return NULL;
  return stock_of_pipeline(culprit->pipeline).transformation_option(found, with_it);
}

char *stock_transformation_flags(const PB(Culprit) *culprit, bool with_it) {
  g_autofree char *option = stock_transformation_option(culprit, with_it);
  if (!option)
    return NULL;
  return stock_of_pipeline(culprit->pipeline).transformation_flags(culprit->step, option);
}

/* ---- Switches ---- */

char *stock_switch_flags(bytes compiler, PB(Switch) change) {
  stock_operations stock = stock_of_compiler(compiler);
  g_autofree char *name = bytes_to_text(compiler);
  unsigned major_version = stock.driver_version(name);
  return major_version ? stock.switch_flags(change, major_version) : NULL;
}

const char *stock_common_switch_flags(PB(Switch) change) {
  switch (change) {
  case PB_(SWITCH__SWITCH_UNOPTIMIZED):
    return "-O0";
  case PB_(SWITCH__SWITCH_NO_STRICT_ALIASING):
  case PB_(SWITCH__SWITCH_NO_ALIAS_MARKS):
    return "-fno-strict-aliasing";
  case PB_(SWITCH__SWITCH_WRAPPING):
    return "-fwrapv";
  case PB_(SWITCH__SWITCH_KEEP_NULL_CHECKS):
    return "-fno-delete-null-pointer-checks";
  case PB_(SWITCH__SWITCH_NO_RESTRICT):
    return "-Drestrict= -D__restrict= -D__restrict__=";
  case PB_(SWITCH__SWITCH_FLOAT_ENVIRONMENT):
    return "-frounding-math -ftrapping-math";
  case PB_(SWITCH__SWITCH_NO_BUILT_INS):
    return "-fno-builtin";
  case PB_(SWITCH__SWITCH_NO_REASSOCIATION):
    return "-fno-associative-math";
  case PB_(SWITCH__SWITCH_NO_FINITE_MATH):
    return "-fno-finite-math-only";
  case PB_(SWITCH__SWITCH_NO_RECIPROCALS):
    return "-fno-reciprocal-math";
  case PB_(SWITCH__SWITCH_SIGNED_ZEROS):
    return "-fsigned-zeros";
  case PB_(SWITCH__SWITCH_NO_CONTRACTION):
    return "-ffp-contract=off";
  case PB_(SWITCH__SWITCH_MATH_ERRNO):
    return "-fmath-errno";
  case PB_(SWITCH__SWITCH_FRAME_POINTER):
    return "-fno-omit-frame-pointer";
  default:
    return NULL;
  }
}

/* ---- Dumps ---- */

const stock_dump_format *stock_dump_format_of(const stock_operations *stock, const char *name) {
  for (const stock_dump_format *format = stock->dump_formats; format->extension; format++)
    if (g_str_has_suffix(name, format->extension))
      return format;
  return NULL;
}

bool stock_is_dump_extension(const char *extension) {
  for (const compiler_family *const *family = compiler_families; *family; family++) {
    stock_operations stock = stock_with_defaults((*family)->stock);
    const stock_dump_format *format = stock_dump_format_of(&stock, extension);
    if (format && g_str_equal(format->extension, extension))
      return true;
  }
  return false;
}

/* No pattern gives one that never matches. */
static GRegex *compile_pattern(const char *pattern) {
  return g_regex_new(pattern ?: "(?!)", G_REGEX_RAW, 0, NULL);
}

static bool has_match(const GRegex *pattern, const char *line) {
  return g_regex_match(pattern, line, 0, NULL);
}

char *stock_strip_noise(const stock_noise *noise, const char *code) {
  g_autoptr(GRegex) section = compile_pattern("^\\s+\\.(section|text|data|bss)\\b");
  g_autoptr(GRegex) location = compile_pattern("^\\s*\\.loc\\s");
  g_autoptr(GRegex) noisy_line = compile_pattern(noise->line);
  g_autoptr(GRegex) paragraph = compile_pattern(noise->paragraph);
  g_autoptr(GRegex) phrase = compile_pattern(noise->phrase);
  g_autoptr(GRegex) serial_number = compile_pattern(noise->serial_number);
  g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
  GString *stripped = g_string_new(NULL);
  bool in_debug_section = false;
  for (char **at = lines; *at; at++) {
    const char *line = at[0], *next = at[1];
    if (!*line && !next)
      break;
    if (has_match(section, line))
      in_debug_section = strstr(line, ".debug_");
    if (in_debug_section || has_match(location, line) || has_match(noisy_line, line) ||
        has_match(paragraph, *line ? line : next))
      continue;
    g_autofree char *bare = g_regex_replace_literal(phrase, line, -1, 0, "", 0, NULL);
    g_autofree char *kept = g_regex_replace_literal(serial_number, bare, -1, 0, "N", 0, NULL);
    g_string_append_printf(stripped, "%s\n", kept);
  }
  return g_string_free(stripped, FALSE);
}

/* ---- What the families share ---- */

char *stock_plain_name(bytes name) {
  g_autofree char *text = bytes_to_text(name);
  return text_first_match("\\A([\\w$\\x80-\\xff][-\\w$. \\x80-\\xff]*)\\z", text);
}

unsigned stock_major_version(const char *compiler, const char *name) {
  size_t length = strlen(name);
  if (!g_str_has_prefix(compiler, name) || compiler[length] != ' ')
    return 0;
  return (unsigned)g_ascii_strtoull(compiler + length, NULL, 10);
}

void stock_add_pass_cures(const stock_pass_cure *table, const char *pass, GPtrArray *cures) {
  for (const stock_pass_cure *row = table; row->pass; row++)
    if (g_regex_match_simple(row->pass, pass, G_REGEX_RAW | G_REGEX_CASELESS, 0))
      g_ptr_array_add(cures, g_strdup(row->flags));
}

static void free_replay_command(void *item) {
  stock_replay_command *replay = item;
  g_free(replay->program);
  g_free(replay->options);
  g_free(replay);
}

GPtrArray *stock_replay_commands_new(void) {
  return g_ptr_array_new_with_free_func(free_replay_command);
}

void stock_add_replay_command(GPtrArray *commands, const char *program, char *options) {
  stock_replay_command *added = g_new(stock_replay_command, 1);
  *added = (stock_replay_command){g_strdup(program), options};
  g_ptr_array_add(commands, added);
}
