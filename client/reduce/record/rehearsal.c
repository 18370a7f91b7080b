#include "client/reduce/record/rehearsal.h"

#include <sys/stat.h>

#include "client/reduce/base/imports.h"
#include "client/reduce/record/library.h"
#include "client/reduce/record/probes.h"
#include "client/reduce/record/runtime_texts.h"
#include "client/shared/arguments.h"

/* The code may need low addresses, and a program like it has used the usual ones. */
#define LINK_FLAGS "-no-pie -Wl,-Ttext-segment=0x68000000 -lm"
#define IDENTIFIER_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

enum { REHEARSAL_TIMEOUT_MS = 120000 };

/* ---- Keeping what the optimizer would drop or reshape ---- */

/* Returns the offset at which an attribute can stand, or -1 as for a lambda. */
static int attribute_offset(const char *text, CXCursor declaration) {
  CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(declaration));
  if (!clang_Location_isFromMainFile(start))
    return -1;
  unsigned offset;
  clang_getFileLocation(start, NULL, NULL, NULL, &offset);
  const char *at = text + offset;
  while (g_str_has_prefix(at, "template") && strspn(at, IDENTIFIER_LETTERS) == strlen("template")) {
    at += strcspn(at, "<");
    for (int depth = 0; *at && (depth += (*at == '<') - (*at == '>')); at++)
      continue;
    at += strspn(at, "> \t\n");
  }
  if (g_str_has_prefix(at, "__extension__"))
    at += strlen("__extension__");
  else if (g_str_has_prefix(at, "extern \"") || (!strspn(at, IDENTIFIER_LETTERS) && *at != '~'))
    return -1;
  return (int)(at - text);
}

static bool needs_keeping(const probed_symbol *symbol) {
  CXCursor declaration = symbol->declaration;
  return symbol->shape.root ||
         (symbol->shape.is_defined && declaration.kind == CXCursor_VarDecl &&
          clang_getCursorLinkage(declaration) != CXLinkage_External &&
          !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(declaration))));
}

static const char *text_with_kept_symbols(const probed_symbols *symbols) {
  const char *text = symbols->source->text;
  size_t size = strlen(text);
  g_autofree bool *is_place = g_new0(bool, size + 1);
  for (guint i = 0; i < symbols->all->len; i++) {
    const probed_symbol *symbol = probed_symbols_at(symbols, i);
    int offset = needs_keeping(symbol) ? attribute_offset(text, symbol->declaration) : -1;
    if (offset >= 0)
      is_place[offset] = true;
  }
  GString *kept = g_string_sized_new(size);
  for (size_t i = 0; i < size; i++) {
    if (is_place[i])
      g_string_append(kept, " __attribute__((used)) ");
    g_string_append_c(kept, text[i]);
  }
  return draft_keep(symbols->source->subject->draft, g_string_free(kept, false));
}

/* ---- The program ---- */

typedef struct stage_writer {
  const probed_symbols *symbols;
  const source_listing *listing;
  rehearsal_kind kind;
  GString *text;
} stage_writer;

/* Every symbol becomes local, so that none takes the place of libc's, or is `main`. No constructor
 * runs, since the log has all that a call reads. */
static void add_code(const stage_writer *self) {
  for (char **next = self->listing->lines; *next; next++) {
    const char *line = *next, *section = listing_operand(line, ".section");
    const char *common = listing_operand(line, ".comm");
    if (listing_operand(line, ".globl") || listing_operand(line, ".weak") ||
        listing_operand(line, ".symver") || strstr(line, "@gnu_unique_object"))
      continue;
    if (common)
      g_string_append_printf(self->text, "\t.local %.*s\n", (int)strcspn(common, ","), common);
    if (section && g_regex_match_simple("^\\.(init_array|fini_array|[cd]tors)", section, 0, 0))
      line = "\t.data";
    g_string_append_printf(self->text, "%s\n", line);
  }
}

static const char *allocator_for(library_effect effect) {
  switch (effect) {
  case EFFECT_ALLOCATE:
    return "allocate";
  case EFFECT_ALLOCATE_ZEROED:
    return "allocate_zeroed";
  case EFFECT_REALLOCATE:
    return "reallocate";
  case EFFECT_RELEASE:
    return "release";
  default:
    return NULL;
  }
}

/* Optimizers call these where the source does not. They touch nothing but their arguments. */
static bool is_harmless(const char *name) {
  return g_regex_match_simple("^(sincos[fl]?|_ZGV[a-z][NM]\\d+\\w+|bzero)$", name, 0, 0);
}

static void define_missing(const stage_writer *self, const listed_symbol *listed) {
  const char *name = listed->name;
  uint32_t index = probed_symbols_index(self->symbols, name);
  const probed_symbol *known = index == NO_SYMBOL ? NULL : probed_symbols_at(self->symbols, index);
  library_effect effect = library_effect_of(name);
  const char *allocator = allocator_for(effect);
  if (allocator)
    g_string_append_printf(self->text, "\t.text\n%s:\tjmp bisect_rehearse_%s\n", name, allocator);
  else if (effect || is_harmless(name))
    return;
  else if (listed->is_function || (known && known->is_function))
    g_string_append_printf(
        self->text, "\t.text\n%s:\tmovl $%u, %%r11d\n\tjmp bisect_rehearse_outcall\n", name, index);
  else
    g_string_append_printf(
        self->text, "\t.section %s,@nobits\n\t.balign 64\n%s:\t.zero %" G_GUINT64_FORMAT "\n",
        listed->is_thread_local ? ".tbss,\"awT\"" : ".bss,\"aw\"", name,
        MAX(known ? known->shape.size : 0, UNKNOWN_VARIABLE_BYTES));
}

/* GCC numbers C's static locals anew in each compile. */
static const listed_symbol *counterpart(const stage_writer *self, const probed_symbol *symbol) {
  const listed_symbol *listed = g_hash_table_lookup(self->listing->symbols, symbol->name);
  size_t stem = linker_names_stem(symbol->name);
  if (listed || symbol->is_function || !symbol->name[stem])
    return listed;
  GHashTableIter next;
  g_hash_table_iter_init(&next, self->listing->symbols);
  while (g_hash_table_iter_next(&next, NULL, (void **)&listed))
    if (strncmp(listed->name, symbol->name, stem) == 0 && listed->size == symbol->shape.size)
      return listed;
  return NULL;
}

/* An optimizer that sees every call of a function may change how it is called. */
static bool keeps_convention(const stage_writer *self, const probed_symbol *symbol,
                             const listed_symbol *listed) {
  return !listed->is_local || listed->is_mentioned || self->kind == REHEARSAL_PLAIN ||
         (self->kind == REHEARSAL_KEPT && symbol->shape.root &&
          attribute_offset(self->symbols->source->text, symbol->declaration) >= 0);
}

/* A variable that the optimizer has done away with is like a constant: nothing is put there. */
static void add_address(const stage_writer *self, const probed_symbol *symbol) {
  const listed_symbol *listed = counterpart(self, symbol);
  bool is_variable = !symbol->is_function && symbol->shape.is_defined;
  if (is_variable && (!listed || listed->size != symbol->shape.size))
    g_string_append(self->text, "\t.quad bisect_rehearse_symbols, 1\n");
  else if (!listed || (symbol->is_function && !keeps_convention(self, symbol, listed)) ||
           (symbol->shape.root && !listed->is_defined))
    g_string_append(self->text, "\t.quad 0, 0\n");
  else
    g_string_append_printf(self->text, "\t.quad %s, %d\n", listed->name, listed->is_read_only);
}

static void write_stage(const stage_writer *self) {
  add_code(self);
  GHashTableIter next;
  const listed_symbol *listed;
  g_hash_table_iter_init(&next, self->listing->symbols);
  while (g_hash_table_iter_next(&next, NULL, (void **)&listed))
    if (!listed->is_defined)
      define_missing(self, listed);
  g_string_append(self->text, "\t.data\n\t.balign 8\n\t.globl bisect_rehearse_symbols\n"
                              "bisect_rehearse_symbols:\n");
  for (guint i = 0; i < self->symbols->all->len; i++)
    add_address(self, probed_symbols_at(self->symbols, i));
}

static const char *build(rehearsal_stage *self, rehearsal_kind kind, GError **error) {
  const parsed_source *source = self->symbols->source;
  const reduce_subject *subject = source->subject;
  const char *text = kind == REHEARSAL_KEPT ? text_with_kept_symbols(self->symbols) : source->text;
  g_autoptr(source_listing) listing = probes_list(
      source, text, kind == REHEARSAL_PLAIN ? "-fno-sanitize=all -O0" : "-fno-sanitize=all", error);
  if (!listing)
    return NULL;
  g_autoptr(GString) stage = g_string_new(NULL);
  write_stage(&(stage_writer){self->symbols, listing, kind, stage});
  const char *code = listing_make_object(subject, stage->str, ".s", "", error);
  if (code && !self->rehearser)
    self->rehearser =
        listing_make_object(subject, rehearser_text, ".c", RUNTIME_FLAGS "-O1", error);
  if (!code || !self->rehearser)
    return NULL;
  bundle_draft *draft = subject->draft;
  return listing_link(subject,
                      draft_printf(draft, "%s %s " LINK_FLAGS "%s", draft_quote(draft, code),
                                   draft_quote(draft, self->rehearser),
                                   subject->cplusplus ? " -lstdc++" : ""),
                      error);
}

/* One that runs out of time has still judged the calls that it came to. A system call in assembly
 * is no outcall, and would really be made again. */
bool rehearsal_run(rehearsal_stage *self, rehearsal_kind kind, GError **error) {
  if (!imports_check_source(self->symbols->source->text, error))
    return false;
  const char *program = build(self, kind, error);
  if (!program)
    return false;
  const reduce_subject *subject = self->symbols->source->subject;
  g_autoptr(GPtrArray) arguments =
      arguments_copy((char *[]){(char *)program, (char *)self->log_path,
                                kind == REHEARSAL_PLAIN ? "plain" : "optimized", NULL});
  const char *folder = draft_scratch(subject->draft, ".d");
  g_mkdir_with_parents(folder, S_IRWXU);
  uint64_t left_ms = subject_time_left_ms(subject) ?: REHEARSAL_TIMEOUT_MS;
  process_spec how = {.program = program,
                      .arguments = arguments,
                      .folder = folder,
                      .environment = (char *[]){NULL},
                      .log_path = draft_scratch(subject->draft, ".log"),
                      .timeout_ms = MIN(left_ms, REHEARSAL_TIMEOUT_MS)};
  process_result ran;
  if (!process_run(&how, &ran, error))
    return false;
  return !ran.status || ran.timed_out ||
         error_set(error, "the program that makes them again ended with status %u", ran.status);
}
