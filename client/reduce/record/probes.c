#include "client/reduce/record/probes.h"

#include "client/reduce/record/operands.h"
#include "client/reduce/record/runtime_texts.h"
#include "client/reduce/source/cursors.h"

/* Code that stands in for these calls would have no probes. */
#define PROBE_FLAGS                                                                                \
  "-O0 -fno-sanitize=all -fsanitize=thread -fcf-protection=none -mno-red-zone "                    \
  "-fno-builtin-memcpy "                                                                           \
  "-fno-builtin-memmove -fno-builtin-memset -fno-builtin-memcmp -fno-builtin-strcpy "              \
  "-fno-builtin-strcmp -fno-builtin-strncmp -fno-builtin-strlen"
/* Clang leaves out a load that a store to the same place follows. It also takes an element of a
 * local for private even if the local's address is passed on, unless it may not look at any use. */
#define EVERY_LOAD_FLAGS                                                                           \
  "-mllvm -tsan-instrument-read-before-write -mllvm -capture-tracking-max-uses-to-explore=0"

static const char *with_own_strings(const reduce_subject *subject, const char *text) {
  const char *first = subject->cplusplus ? strstr(text, "#include <") : NULL;
  if (!first)
    return text;
  return draft_printf(subject->draft,
                      "%.*s#include <cstddef>\n#undef _GLIBCXX_EXTERN_TEMPLATE\n"
                      "#define _GLIBCXX_EXTERN_TEMPLATE -1\n%s",
                      (int)(first - text), text, first);
}

/* The program may have ThreadSanitizer's own library. */
static const char *rename_callbacks(bundle_draft *draft, const char *assembly) {
  static const char *const rules[][2] = {
      {"^\\s+(callq?\\s+__tsan_(init|func_|ignore_|mutex_|atomic_signal)|\\.addrsig).*", ""},
      {"\\b__tsan_(mem(cpy|move|set))\\b", "\\1"},
      {"\\b__tsan_(atomic\\d+_compare_exchange_)weak", "__tsan_\\1strong"},
      {"\\b__tsan_(?:unaligned_)?(read|write|vptr|atomic)", "bisect_record_tsan_\\1"},
  };
  char *text = g_strdup(assembly);
  for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
    g_autoptr(GRegex) pattern = g_regex_new(rules[i][0], G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *old = text;
    text = g_regex_replace(pattern, old, -1, 0, rules[i][1], 0, NULL);
  }
  return draft_keep(draft, text);
}

/* C leaves the code of an `inline` function to another file, unless it is also declared `extern`.
 * Adds such declarations to the text, and the names to a set. Returns whether any is new. */
static bool claim_inline_functions(const parsed_source *source, const source_listing *listing,
                                   GString *text, GHashTable *claimed) {
  size_t length = text->len;
  g_autoptr(GArray) declarations = cursor_children(clang_getTranslationUnitCursor(source->unit));
  CURSORS_EACH (declarations, function) {
    if (function->kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(*function) ||
        !linker_names_is_own(*function))
      continue;
    const char *name = cursor_name(*function);
    const listed_symbol *symbol = listing_symbol_at(listing, name);
    if (symbol && !symbol->is_defined && g_hash_table_add(claimed, (char *)name))
      g_string_append_printf(text, "\nextern __typeof__(%s) %s;\n", name, name);
  }
  return text->len > length;
}

source_listing *probes_list(const parsed_source *source, const char *text, const char *flags,
                            GError **error) {
  const reduce_subject *subject = source->subject;
  g_autoptr(GString) whole = g_string_new(with_own_strings(subject, text));
  g_autoptr(GHashTable) claimed = g_hash_table_new(g_str_hash, g_str_equal);
  for (;;) {
    const char *assembly = listing_compile(subject, whole->str, flags, error);
    g_autoptr(source_listing) listing =
        assembly ? listing_new(subject, rename_callbacks(subject->draft, assembly), error) : NULL;
    if (!listing)
      return NULL;
    if (!subject->cplusplus && claim_inline_functions(source, listing, whole, claimed))
      continue;
    GHashTableIter next;
    listed_symbol *symbol;
    g_hash_table_iter_init(&next, listing->symbols);
    while (g_hash_table_iter_next(&next, NULL, (void **)&symbol))
      symbol->is_claimed = g_hash_table_contains(claimed, symbol->name);
    return g_steal_pointer(&listing);
  }
}

source_listing *probes_compile(const parsed_source *source, GError **error) {
  return probes_list(source, source->text, PROBE_FLAGS " " EVERY_LOAD_FLAGS, NULL)
             ?: probes_list(source, source->text, PROBE_FLAGS, error);
}

typedef struct probe_writer {
  const probed_symbols *symbols;
  const source_listing *listing;
  GString *text;
  /* The function that the line is in. */
  uint32_t function;
  bool is_in_inline_assembly;
  /* The compiler has reported the next load or store. */
  bool is_reported;
  /* Since the last call, the address of a local has been taken. */
  bool has_local_address;
} probe_writer;

static uint32_t index_at(const probe_writer *self, const char *text) {
  const listed_symbol *listed = listing_symbol_at(self->listing, text);
  return listed ? probed_symbols_index(self->symbols, listed->name) : NO_SYMBOL;
}

static const symbol_shape *shape_at(const probe_writer *self, uint32_t index) {
  return &probed_symbols_at(self->symbols, index)->shape;
}

/* No call passes anything in r11. */
static void add_probe(probe_writer *self, const char *hook, uint32_t symbol) {
  g_string_append_printf(self->text, "\tmovl $%u, %%r11d\n\tcall bisect_record_%s\n", symbol, hook);
}

/* The compiler's report of a local is followed by no access that shows here. A second report does
 * no harm, so it is made whenever there is doubt. */
static void probe_access(probe_writer *self, const char *line) {
  memory_operand operand;
  const char *callee = listing_operand(line, "call");
  if (strstr(line, "rep") && strstr(line, "movsq")) {
    g_string_append(self->text, "\tpushfq\n\tcall bisect_record_copy_words\n\tpopfq\n");
  } else if (operands_find_memory(line, &operand)) {
    if (!self->is_reported)
      g_string_append_printf(self->text,
                             "\tpushfq\n\tpushq %%r11\n\tleaq %.*s, %%r11\n\tpushq $%u\n"
                             "\tcall bisect_record_%s\n\tpopq %%r11\n\tpopq %%r11\n\tpopfq\n",
                             operand.length, operand.text, operand.size,
                             operand.is_written ? "store" : "load");
    self->is_reported = false;
  }
  self->has_local_address |=
      listing_operand(line, "lea") && (strstr(line, "(%rbp") || strstr(line, "(%rsp"));
  if (callee) {
    self->is_reported = !self->has_local_address && !strstr(callee, "atomic") &&
                        g_str_has_prefix(callee, "bisect_record_tsan_");
    self->has_local_address = false;
  }
}

/* These return whether they have written the line, or something in its place. */

static bool probe_call(probe_writer *self, const char *line, const char *callee) {
  if (*callee == '*' && !strstr(callee, "@tlscall") && !strstr(callee, "@TLSCALL")) {
    g_string_append_printf(self->text,
                           "\tmovq %.*s, %%r11\n\tcall bisect_record_call\n\tcall *%%r11\n",
                           (int)strcspn(callee + 1, "#"), callee + 1);
    add_probe(self, "return", NO_SYMBOL);
    return true;
  }
  uint32_t symbol = index_at(self, callee);
  if (symbol == NO_SYMBOL || shape_at(self, symbol)->is_defined)
    return false;
  add_probe(self, "call", symbol);
  g_string_append_printf(self->text, "%s\n", line);
  add_probe(self, "return", symbol);
  return true;
}

/* The linker would take an inline function from whichever object comes first. So these copies leave
 * their groups and become strong. All code goes into one section, whose bounds the recorder knows.
 */
static bool ungroup(probe_writer *self, const char *line) {
  const char *weak = listing_operand(line, ".weak"), *section = listing_operand(line, ".section");
  const listed_symbol *symbol = weak ? listing_symbol_at(self->listing, weak) : NULL;
  if (symbol && symbol->is_function && symbol->is_in_group) {
    g_string_append_printf(self->text, "\t.globl %s\n", symbol->name);
    return true;
  }
  const char *global = listing_operand(line, ".globl");
  symbol = global ? listing_symbol_at(self->listing, global) : NULL;
  if (!section)
    return symbol && symbol->is_claimed;
  if (g_str_has_prefix(section, ".text")) {
    g_string_append(self->text, "\t.text\n");
    return true;
  }
  g_auto(GStrv) fields = g_strsplit(section, ",", -1);
  guint count = g_strv_length(fields);
  if (count < 2 || !g_str_has_prefix(fields[count - 1], "comdat"))
    return false;
  symbol = listing_symbol_at(self->listing, fields[count - 2]);
  bool is_table = g_str_has_prefix(section, ".gcc_except_table");
  if (!is_table && (!g_str_has_prefix(section, ".rodata") || (symbol && symbol->is_variable)))
    return false;
  g_string_append_printf(self->text, "\t.section %s,\"a\",@progbits\n",
                         is_table ? ".gcc_except_table" : ".rodata");
  return true;
}

static bool probe_function(probe_writer *self, const char *line) {
  uint32_t label = index_at(self, line);
  if (label != NO_SYMBOL && probed_symbols_at(self->symbols, label)->is_function)
    self->function = label;
  if (self->function == NO_SYMBOL)
    return false;
  const symbol_shape *shape = shape_at(self, self->function);
  if (listing_operand(line, ".cfi_startproc")) {
    g_string_append_printf(self->text, "%s\n", line);
    add_probe(self, shape->root || shape->is_blamed ? "enter_root" : "enter", self->function);
    return true;
  }
  if (shape->root && listing_operand(line, "ret"))
    add_probe(self, "leave_root", self->function);
  if (listing_operand(line, ".cfi_endproc"))
    self->function = NO_SYMBOL;
  return false;
}

/* GCC reports a store to a bit-field, and not the load of the bits around it. So the report becomes
 * that of the load, and the store gets a probe. */
static bool probe_bit_field(probe_writer *self, char *const *line, bool is_local) {
  static const char store[] = "bisect_record_tsan_write";
  const char *callee = listing_operand(*line, "call");
  if (is_local || !g_str_has_prefix(callee, store))
    return false;
  memory_operand operand = {.is_written = true};
  while (*++line && !listing_operand(*line, "call") && !listing_operand(*line, ".cfi_endproc") &&
         !operands_find_memory(*line, &operand))
    operand.is_written = true;
  if (operand.is_written)
    return false;
  g_string_append_printf(self->text, "\tcall bisect_record_tsan_read%s\n", callee + strlen(store));
  return true;
}

static bool probe_line(probe_writer *self, char *const *next) {
  const char *line = *next;
  if (listing_operand(line, "#APP") || listing_operand(line, "#NO_APP"))
    self->is_in_inline_assembly = listing_operand(line, "#APP");
  /* GCC does not end what is at the top level before the first function begins. */
  if (self->is_in_inline_assembly && self->function != NO_SYMBOL)
    return false;
  if (self->function == NO_SYMBOL)
    return ungroup(self, line) || probe_function(self, line);
  bool is_local = self->has_local_address;
  probe_access(self, line);
  const char *callee = listing_operand(line, "call");
  return callee ? probe_bit_field(self, next, is_local) || probe_call(self, line, callee)
                : ungroup(self, line) || probe_function(self, line);
}

static void define(GString *text, const char *name) {
  g_string_append_printf(text, "\t.globl %s\n\t.hidden %s\n%s:\n", name, name, name);
}

static void add_tables(const probe_writer *self, const char *log_path) {
  GString *text = self->text;
  g_string_append(text, "\t.text\n");
  define(text, "bisect_record_code_end");
  g_string_append(text, "\t.data\n\t.balign 8\n");
  define(text, "bisect_record_addresses");
  for (guint i = 0; i < self->symbols->all->len; i++) {
    const probed_symbol *symbol = probed_symbols_at(self->symbols, i);
    if (symbol->is_optional)
      g_string_append_printf(text, "\t.weak %s\n", symbol->name);
    g_string_append_printf(text, "\t.quad %s\n", symbol->name);
  }
  define(text, "bisect_record_log_path");
  for (size_t i = 0; i <= strlen(log_path); i++)
    g_string_append_printf(text, "\t.byte %u\n", (unsigned char)log_path[i]);
}

const char *probes_make_object(const probed_symbols *symbols, const source_listing *listing,
                               const char *log_path, GError **error) {
  g_autoptr(GString) text = g_string_new("\t.text\n");
  define(text, "bisect_record_code");
  probe_writer writer = {symbols, listing, text, .function = NO_SYMBOL};
  for (char **line = listing->lines; *line; line++)
    if (!probe_line(&writer, line))
      g_string_append_printf(text, "%s\n", *line);
  add_tables(&writer, log_path);

  const reduce_subject *subject = symbols->source->subject;
  bundle_draft *draft = subject->draft;
  const char *probed = listing_make_object(subject, text->str, ".s", "", error);
  const char *recorder =
      probed
          ? listing_make_object(subject, recorder_text, ".c",
                                RUNTIME_FLAGS "-O1 -fPIC -ffreestanding -mgeneral-regs-only", error)
          : NULL;
  if (!recorder)
    return NULL;
  return listing_link(subject,
                      draft_printf(draft, "-r -nostdlib %s %s", draft_quote(draft, probed),
                                   draft_quote(draft, recorder)),
                      error);
}
