#include "client/compiler/llvm/front_end_code.h"

#include <stdlib.h>
#include <string.h>

#define VALUE "[%@](?:[\\w.$-]+|\"[^\"]*\")"

typedef struct ir_reader {
  evaluation *into;
  GRegex *defined, *instruction, *value, *callee, *returned_in, *structor, *own_slot, *member;
  GRegex *location, *line, *scope, *file, *file_name, *folder;
  /* The text of each piece of metadata, by a name such as "!12". */
  GHashTable *metadata;
  /* For each address of the current function that is known: the alloca that it lies in, or the
   * global. */
  GHashTable *bases;
} ir_reader;

/* ---- Places ---- */

/* Returns the text of the metadata that `pattern` finds in `text`, or "". */
static const char *follow(const ir_reader *self, const GRegex *pattern, const char *text) {
  const char *name = evaluation_match(self->into, pattern, text, 1);
  return (name ? g_hash_table_lookup(self->metadata, name) : NULL) ?: "";
}

static void find_place(const ir_reader *self, const char *text, evaluation_operation *found) {
  const char *location = follow(self, self->location, text);
  const char *file = follow(self, self->file, follow(self, self->scope, location));
  const char *line = evaluation_match(self->into, self->line, location, 1);
  const char *name = evaluation_match(self->into, self->file_name, file, 1);
  if (!line || !name)
    return;
  const char *folder = name[0] == '/' ? NULL : evaluation_match(self->into, self->folder, file, 1);
  g_autofree char *path = g_build_filename(folder ?: "", name, NULL);
  found->file = evaluation_keep(self->into, path);
  found->line = (unsigned)strtoul(line, NULL, 10);
}

/* ---- Instructions ---- */

/* Takes the sigil, quotes and any mark of an assembler's name away. */
static const char *symbol_of(const ir_reader *self, const char *value) {
  const char *start = value + 1 + (value[1] == '"');
  start += g_str_has_prefix(start, "\\01") ? strlen("\\01") : 0;
  g_autofree char *symbol = g_strndup(start, strcspn(start, "\""));
  return evaluation_keep(self->into, symbol);
}

static const char *base_of(const ir_reader *self, const char *address) {
  return address[0] == '@' ? address : g_hash_table_lookup(self->bases, address);
}

/* Whether it is memory that clang itself keeps a value in. */
static bool is_own_slot(const ir_reader *self, const char *base) {
  return base && g_regex_match(self->own_slot, base, 0, NULL);
}

/* A parameter's copy is "%n.addr", and a function's static variable is "@function.n". */
static const char *variable_at(const ir_reader *self, const char *base) {
  g_auto(GStrv) parts = g_strsplit(symbol_of(self, base), ".", 3);
  bool is_static = base[0] == '@' && parts[0] && parts[1];
  return evaluation_keep(self->into, is_static ? parts[1] : parts[0]);
}

/* The first operand is the address. That of a member is named after it. */
static void name_variable(const ir_reader *self, evaluation_operation *access, const char *base) {
  if (base) {
    access->is_local = base[0] == '%';
    access->name = variable_at(self, base);
  } else {
    access->member = evaluation_match(self->into, self->member, access->operands->pdata[0], 1);
  }
}

static void add_addresses(const ir_reader *self, evaluation_operation *call) {
  for (guint i = 0, count = call->operands->len; i < count; i++) {
    const char *base = base_of(self, call->operands->pdata[i]);
    g_autofree char *address = base ? g_strconcat("&", variable_at(self, base), NULL) : NULL;
    if (address)
      g_ptr_array_add(call->operands, (char *)evaluation_keep(self->into, address));
  }
}

static void read_load(const ir_reader *self, evaluation_operation *load) {
  const char *base = base_of(self, load->operands->pdata[0]);
  if (is_own_slot(self, base))
    return;
  load->kind = OPERATION_READ;
  name_variable(self, load, base);
}

/* The first operand is the address. */
static void read_store(const ir_reader *self, evaluation_operation *store) {
  const char *base = base_of(self, store->operands->pdata[0]);
  if (is_own_slot(self, base)) {
    store->kind = OPERATION_CHOOSE;
    store->result = base;
  } else {
    store->kind = OPERATION_WRITE;
    name_variable(self, store, base);
  }
}

static void read_call(const ir_reader *self, const char *text, evaluation_operation *call) {
  const char *callee = evaluation_match(self->into, self->callee, text, 1);
  const char *name = callee && callee[0] == '@' ? symbol_of(self, callee) : NULL;
  if (name)
    g_ptr_array_remove(call->operands, (char *)callee);
  if (name && g_str_has_prefix(name, "llvm.")) {
    if (g_str_has_prefix(name, "llvm.mem") && call->operands->len)
      read_store(self, call);
    return;
  }
  bool is_structor = name && g_regex_match(self->structor, name, 0, NULL);
  call->kind = is_structor ? OPERATION_CONSTRUCT : OPERATION_CALL;
  call->name = name;
  const char *filled = is_structor && call->operands->len
                           ? call->operands->pdata[0]
                           : evaluation_match(self->into, self->returned_in, text, 1);
  if (filled && is_own_slot(self, base_of(self, filled))) {
    call->result = base_of(self, filled);
    g_ptr_array_remove(call->operands, (char *)filled);
  }
  add_addresses(self, call);
}

static GPtrArray *list_values(const ir_reader *self, const char *text) {
  GPtrArray *values = g_ptr_array_new();
  evaluation_match_all(self->into, self->value, text, values);
  return values;
}

static void note_address(const ir_reader *self, const evaluation_operation *address) {
  const char *base = base_of(self, address->operands->pdata[0]);
  if (base && address->result)
    g_hash_table_insert(self->bases, (char *)address->result, (char *)base);
}

static void read_instruction(const ir_reader *self, const char *text) {
  const char *opcode = evaluation_match(self->into, self->instruction, text, 2);
  if (!opcode)
    return;
  const char *result = evaluation_match(self->into, self->instruction, text, 1);
  const char *rest = text + (result ? strlen("  ") + strlen(result) : 0);
  evaluation_operation found = {.result = result, .operands = list_values(self, rest)};
  find_place(self, text, &found);
  guint count = found.operands->len;
  if (g_str_equal(opcode, "alloca")) {
    g_hash_table_insert(self->bases, (char *)result, (char *)result);
  } else if (g_str_equal(opcode, "call") || g_str_equal(opcode, "invoke")) {
    read_call(self, rest, &found);
  } else if (g_str_equal(opcode, "phi") || g_str_equal(opcode, "select")) {
    found.kind = OPERATION_CHOOSE;
  } else if (count && g_str_equal(opcode, "load")) {
    read_load(self, &found);
  } else if (count && g_str_equal(opcode, "store")) {
    g_ptr_array_insert(found.operands, 0, g_ptr_array_steal_index(found.operands, count - 1));
    read_store(self, &found);
  } else if (count && (g_str_equal(opcode, "atomicrmw") || g_str_equal(opcode, "cmpxchg"))) {
    read_store(self, &found);
  } else if (count && (g_str_equal(opcode, "getelementptr") || g_str_equal(opcode, "bitcast"))) {
    note_address(self, &found);
  }
  evaluation_add(self->into, found);
}

/* ---- The file ---- */

static void begin_function(const ir_reader *self, const char *text, const char *defined) {
  const char *symbol = symbol_of(self, defined);
  evaluation_begin_function(self->into, symbol, symbol);
  g_hash_table_remove_all(self->bases);
  char *result = (char *)evaluation_match(self->into, self->returned_in, text, 1);
  if (result)
    g_hash_table_insert(self->bases, result, result);
}

static void read_lines(const ir_reader *self, char **lines) {
  for (char **at = lines; *at; at++) {
    char *equals = **at == '!' ? strstr(*at, " = ") : NULL;
    if (equals) {
      *equals = '\0';
      g_hash_table_insert(self->metadata, *at, equals + 1);
    }
  }
  bool in_function = false;
  for (char **at = lines; *at; at++) {
    const char *defined = evaluation_match(self->into, self->defined, *at, 1);
    in_function = defined || (in_function && **at != '}');
    if (defined) {
      begin_function(self, *at, defined);
    } else if (in_function) {
      /* An invoke has its place on a second line. */
      const char *more = at[1] && g_str_has_prefix(at[1], "          to ") ? at[1] : "";
      g_autofree char *text = g_strconcat(*at, strchr(more, ','), NULL);
      read_instruction(self, text);
    }
  }
}

/* `owner` takes the result. */
static GRegex *pattern(GPtrArray *owner, const char *text) {
  GRegex *compiled = g_regex_new(text, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  g_ptr_array_add(owner, compiled);
  return compiled;
}

static void read_dump(evaluation *into, char **lines) {
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
  g_autoptr(GHashTable) metadata = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) bases = g_hash_table_new(NULL, NULL);
  ir_reader self = {
      .into = into,
      .defined = pattern(all, "^define [^@]*(" VALUE ")\\("),
      .instruction = pattern(all, "^  (?:(" VALUE ") = )?(?:\\w*tail )?([a-z]+) "),
      /* Types are spelled as values are, but clang's names for them begin with their kind. */
      .value = pattern(all, "(?!%\"?(?:struct|class|union)\\.)" VALUE),
      .callee = pattern(all, "(" VALUE ")\\("),
      .returned_in = pattern(all, " sret\\((?:\"[^\"]*\"|[^)])*\\)[^,%]*(" VALUE ")"),
      .structor = pattern(all, "^_ZN.*[CD][012](?:B\\d+\\w+?)?[EI]"),
      .own_slot = pattern(all, "^%(?:(?:agg|ref)\\.tmp|tmp|coerce|[a-z-]+-temp)[\\d.]*"
                               "(?:coerce)?$"),
      .member = pattern(all, "^%(?!array|call\\d*$|incdec|add\\.)([A-Za-z_]\\w*?)\\d*$"),
      .location = pattern(all, "!dbg (!\\d+)"),
      .line = pattern(all, "\\bline: (\\d+)"),
      .scope = pattern(all, "\\bscope: (!\\d+)"),
      .file = pattern(all, "\\bfile: (!\\d+)"),
      .file_name = pattern(all, "\\bfilename: \"([^\"]*)"),
      .folder = pattern(all, "\\bdirectory: \"([^\"]*)"),
      .metadata = metadata,
      .bases = bases};
  read_lines(&self, lines);
}

static char *dump_flags(const char *path) {
  return g_strdup_printf("-fno-lto -gline-tables-only -fno-discard-value-names -Xclang "
                         "-disable-llvm-passes -S -emit-llvm -o %s",
                         path);
}

const evaluation_reader llvm_evaluation = {dump_flags, read_dump};
