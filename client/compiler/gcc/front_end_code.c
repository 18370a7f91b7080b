/* The dump has a function as:
 *
 *     ;; Function step (_Z4stepv, funcdef_no=1, ...)
 *     void step (int n)
 *     {
 *       int D.2466;
 *       <bb 2> :
 *       [a.cc:6:12] D.2466 = next ();
 *     }
 */
#include "client/compiler/gcc/front_end_code.h"

#include <stdlib.h>
#include <string.h>

/* Such as _1, D.2466 and count.0_2. No name in a source has a dot. */
#define TEMPORARY "(?<![\\w.>])(?:_\\d+|[A-Za-z_]\\w*\\.\\d+(?:_\\d+)?)\\b"

typedef struct gimple_reader {
  evaluation *into;
  GRegex *heading, *place, *noise, *temporary, *callee, *structor, *variable, *member, *address,
      *declared;
  /* The names of the current function's parameters and automatic variables. */
  GPtrArray *locals;
  /* Numbers the values that go straight into a variable. */
  unsigned values;
} gimple_reader;

/* If `text` is a variable or a part of one, returns that variable. */
static const char *variable_in(const gimple_reader *self, const char *text) {
  return evaluation_match(self->into, self->variable, text, 1);
}

static bool is_temporary(const gimple_reader *self, const char *variable) {
  return variable && g_regex_match(self->temporary, variable, 0, NULL);
}

static bool is_through_pointer(const char *text) {
  return text[0] == '*' || g_str_has_prefix(text, "(*") || g_str_has_prefix(text, "MEM") ||
         (text[0] != '&' && strstr(text, "->"));
}

static evaluation_operation begin(const evaluation_operation *place, operation_kind kind) {
  return (evaluation_operation){
      .kind = kind, .operands = g_ptr_array_new(), .file = place->file, .line = place->line};
}

static void name_variable(const gimple_reader *self, evaluation_operation *access,
                          const char *text) {
  const char *variable = variable_in(self, text);
  access->name = variable;
  access->member = variable ? NULL : evaluation_match(self->into, self->member, text, 1);
  access->is_local = variable && g_ptr_array_find(self->locals, variable, NULL);
}

static evaluation_operation read_value(const gimple_reader *self, const evaluation_operation *place,
                                       const char *text) {
  evaluation_operation value = begin(place, OPERATION_COMPUTE);
  evaluation_match_all(self->into, self->temporary, text, value.operands);
  const char *variable = variable_in(self, text);
  if (is_through_pointer(text) || (variable && !is_temporary(self, variable))) {
    value.kind = OPERATION_READ;
    name_variable(self, &value, text);
    return value;
  }
  const char *callee = evaluation_match(self->into, self->callee, text, 1);
  if (!callee)
    return value;
  bool constructs = g_regex_match(self->structor, callee, 0, NULL);
  value.kind = constructs ? OPERATION_CONSTRUCT : OPERATION_CALL;
  bool is_indirect = is_temporary(self, callee) || g_str_has_prefix(callee, "OBJ_TYPE_REF") ||
                     g_ptr_array_find(self->locals, callee, NULL);
  value.name = is_indirect ? NULL : callee;
  if (constructs && value.operands->len && strstr(text, " (&D."))
    value.result = g_ptr_array_steal_index(value.operands, 0);
  evaluation_match_all(self->into, self->address, text, value.operands);
  return value;
}

static void read_assignment(gimple_reader *self, const evaluation_operation *place,
                            const char *target, const char *source) {
  evaluation_operation value = read_value(self, place, source);
  const char *variable = variable_in(self, target);
  bool sets_temporary = is_temporary(self, variable);
  g_autofree char *own_name = g_strdup_printf("%u", self->values++);
  value.result = sets_temporary ? variable : evaluation_keep(self->into, own_name);
  evaluation_add(self->into, value);
  if (sets_temporary)
    return;
  evaluation_operation store = begin(place, OPERATION_WRITE);
  name_variable(self, &store, target);
  store.is_local |= strstr(target, "<retval>") != NULL;
  evaluation_match_all(self->into, self->temporary, target, store.operands);
  g_ptr_array_add(store.operands, (char *)value.result);
  evaluation_add(self->into, store);
}

static void read_statement(gimple_reader *self, const char *line) {
  const char *file = evaluation_match(self->into, self->place, line, 1);
  if (!file || strstr(line, "{CLOBBER") || strstr(line, "# DEBUG"))
    return;
  const char *number = evaluation_match(self->into, self->place, line, 2);
  evaluation_operation place = {.file = file, .line = (unsigned)strtoul(number, NULL, 10)};
  g_autofree char *text = g_regex_replace_literal(self->noise, line, -1, 0, "", 0, NULL);
  if (!text)
    return;
  char *equals = strstr(g_strstrip(text), " = ");
  if (equals) {
    *equals = '\0';
    read_assignment(self, &place, text, equals + strlen(" = "));
  } else {
    evaluation_add(self->into, read_value(self, &place, text));
  }
}

static GRegex *pattern(const char *text) {
  return g_regex_new(text, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static void read_lines(gimple_reader *self, char **lines) {
  enum { OUTSIDE, DECLARATIONS, STATEMENTS } part = OUTSIDE;
  for (; *lines; lines++) {
    const char *name = evaluation_match(self->into, self->heading, *lines, 1);
    if (name) {
      const char *symbol = evaluation_match(self->into, self->heading, *lines, 2);
      evaluation_begin_function(self->into, symbol, name);
      g_ptr_array_set_size(self->locals, 0);
      part = DECLARATIONS;
    } else if (part == DECLARATIONS && g_str_has_prefix(*lines, "  <bb ")) {
      part = STATEMENTS;
    } else if (part == DECLARATIONS && !g_str_has_prefix(*lines, "  static ")) {
      evaluation_match_all(self->into, self->declared, *lines, self->locals);
    } else if (part == STATEMENTS) {
      read_statement(self, *lines);
    }
  }
}

static void read_dump(evaluation *into, char **lines) {
  g_autoptr(GRegex) heading = pattern("^;; Function (.+?) \\(\\*?([^ ,()]+)(?: \\*INTERNAL\\* )?, "
                                      "funcdef_no");
  g_autoptr(GRegex) place = pattern("^\\s+\\[(.+?):(\\d+):\\d+(?: discrim \\d+)?\\] ");
  /* Strings, places, the mark of a volatile access, and what follows the statement. */
  g_autoptr(GRegex) noise = pattern("\"(?:[^\"\\\\]|\\\\.)*\"|\\[[^\\[\\]]*\\d:\\d+(?: discrim "
                                    "\\d+)?\\] |(?<==)\\{v\\}|;(?: \\[[a-z -]+\\])*$");
  g_autoptr(GRegex) temporary = pattern(TEMPORARY);
  g_autoptr(GRegex) callee = pattern("^(?!if |switch |__asm__)([A-Za-z_].*?) +\\(.*\\)$");
  g_autoptr(GRegex) structor = pattern("\\b(\\w+)(<.*>)?::~?\\1(<.*>)?$");
  g_autoptr(GRegex) variable =
      pattern("^(?!return$)(" TEMPORARY "|[A-Za-z_]\\w*)(?:\\.[\\w.]+|\\[[^\\]]*\\])*$");
  g_autoptr(GRegex) member = pattern("(?:->|\\.)([A-Za-z_]\\w*?)\\d*$");
  g_autoptr(GRegex) address = pattern("&[A-Za-z_]\\w*");
  g_autoptr(GRegex) declared = pattern("\\w+(?=(?:\\[[^\\]]*\\])*(?:[,;]|\\)$| \\[value))");
  g_autoptr(GPtrArray) locals = g_ptr_array_new();
  read_lines(&(gimple_reader){into, heading, place, noise, temporary, callee, structor, variable,
                              member, address, declared, locals, 0},
             lines);
}

static char *dump_flags(const char *path) {
  return g_strdup_printf("-fdump-tree-cfg-lineno=%s -fno-lto -g0 -S -o %s.s", path, path);
}

const evaluation_reader gcc_evaluation = {dump_flags, read_dump};
