#include "client/reduce/source/runner.h"

#include "client/reduce/source/edits.h"
#include "client/reduce/source/pieces.h"
#include "client/reduce/source/scaffold.h"
#include "client/reduce/source/slice.h"

typedef struct runner {
  const parsed_source *source;
  const source_graph *graph;
  CXCursor function;
  const source_piece *piece;
  CXType result;
  GArray *edits;
} runner;

static bool mentions(const source_graph *graph, const source_piece *piece, CXCursor parameter) {
  const char *name = cursor_name(parameter);
  for (unsigned i = piece_body(graph, piece); i < piece->end; i++) {
    const lexeme *at = graph_token(graph, i);
    /* A cast to void is the way to say that it is unused. */
    if (lexeme_is(at, name) &&
        !(at[-1].kind == ')' && lexeme_is(at - 2, "void") && at[1].kind == ';'))
      return true;
  }
  return false;
}

bool runner_needs_no_input(const parsed_source *source, CXCursor function) {
  const source_entity *entity = graph_find(source->graph, function);
  if (!entity || !entity->definition || cursor_is_templated(entity->cursor) ||
      piece_body(source->graph, entity->definition) == entity->definition->end ||
      (function.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(function)) ||
      clang_getCXXAccessSpecifier(function) > CX_CXXPublic)
    return false;
  for (int i = 0; !cursor_is_main(function) && i < clang_Cursor_getNumArguments(function); i++) {
    CXCursor parameter = clang_Cursor_getArgument(function, (unsigned)i);
    CXType type = clang_getCanonicalType(clang_getCursorType(parameter));
    if (mentions(source->graph, entity->definition, parameter) ||
        (type.kind != CXType_Pointer && !scaffold_observer(type)))
      return false;
  }
  return true;
}

static source_slice cut(const runner *self, bool marks_shared, const char *name_for_main) {
  g_autoptr(GArray) needed = cursors_new();
  cursors_add(needed, self->function);
  return slice_make(self->source, &(slice_request){.needed = needed,
                                                   .name_for_main = name_for_main,
                                                   .marks_shared = marks_shared,
                                                   .edits = self->edits});
}

static GString *begin_program(const runner *self, const source_slice *slice, bool observes) {
  GString *text = g_string_new(observes ? OBSERVE_DECLARATIONS "\n" : NULL);
  g_string_append(text, slice->text);
  scaffold_define(text, slice->undefined, self->graph->cplusplus);
  return text;
}

/* ---- As main ---- */

static enum CXChildVisitResult observe_return(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                              void *data) {
  const runner *self = data;
  if (cursor.kind == CXCursor_LambdaExpr || cursor_is_class(cursor))
    return CXChildVisit_Continue;
  unsigned index = lexer_find(self->graph->tokens,
                              cursor.kind == CXCursor_ReturnStmt ? cursor_start(cursor) : 0);
  const lexeme *first = graph_token(self->graph, index);
  if (cursor.kind != CXCursor_ReturnStmt || !lexeme_is(first, "return"))
    return CXChildVisit_Recurse;
  while (index < self->piece->end && graph_token(self->graph, index)->kind != ';')
    index = MAX(index, graph_token(self->graph, index)->partner) + 1;
  const lexeme *last = graph_token(self->graph, index);
  const char *observer = scaffold_observer(self->result);
  g_autofree char *opening =
      observer ? g_strdup_printf("{ %s((%s)(", observer,
                                 cursor_intern(clang_getTypeSpelling(self->result)))
               : g_strdup("{ ");
  edits_add(self->edits, first->start, first[1].start, opening);
  edits_add(self->edits, last->start, last->end, observer ? ")); return 0; }" : "; return 0; }");
  return CXChildVisit_Continue;
}

/* A cast to void may still name a parameter. */
static void make_main(const runner *self) {
  unsigned body = piece_body(self->graph, self->piece);
  for (int i = 0; i < clang_Cursor_getNumArguments(self->function); i++) {
    const char *name = cursor_name(clang_Cursor_getArgument(self->function, (unsigned)i));
    for (unsigned j = body; j < self->piece->end; j++)
      if (lexeme_is(graph_token(self->graph, j), name))
        edits_add(self->edits, graph_token(self->graph, j)->start, graph_token(self->graph, j)->end,
                  "0");
  }
  edits_add(self->edits, graph_token(self->graph, self->piece->first)->start,
            graph_token(self->graph, body)->end, "int main(void) {");
}

static char *write_as_main(runner *self, bool observes) {
  bool is_void = self->result.kind == CXType_Void;
  bool is_main = cursor_is_main(self->function);
  if (clang_getCursorSemanticParent(self->function).kind == CXCursor_Namespace ||
      self->function.kind != CXCursor_FunctionDecl ||
      (observes ? !scaffold_observer(self->result) : !is_void && self->result.kind != CXType_Int))
    return NULL;
  if (!is_main)
    make_main(self);
  if (observes || is_void)
    clang_visitChildren(self->function, observe_return, self);
  g_auto(source_slice) slice = cut(self, false, is_main ? NULL : RUNNER_OLD_MAIN);
  return g_string_free(begin_program(self, &slice, observes), false);
}

/* ---- Called ---- */

static char *write_call(const runner *self, const char *callee) {
  GString *call = g_string_new(callee);
  g_string_append_c(call, '(');
  for (int i = 0; i < clang_Cursor_getNumArguments(self->function); i++) {
    CXType type = clang_getCursorType(clang_Cursor_getArgument(self->function, (unsigned)i));
    bool is_enum = self->graph->cplusplus && clang_getCanonicalType(type).kind == CXType_Enum;
    g_string_append_printf(call, "%s%s", i ? ", " : "", is_enum ? "{}" : "0");
  }
  return g_string_free(g_string_append_c(call, ')'), false);
}

static void add_call(const runner *self, GString *body, const char *call) {
  g_autoptr(GString) parts = g_string_new(NULL);
  scaffold_observe(parts, "result", self->result);
  if (scaffold_observer(self->result))
    scaffold_observe(body, call, self->result);
  else if (parts->len)
    g_string_append_printf(body, "  __typeof__(%s) result = %s;\n%s", call, call, parts->str);
  else
    g_string_append_printf(body, "  %s;\n", call);
}

static void add_variables(GString *body, const source_slice *slice) {
  CURSORS_EACH (slice->variables, variable) {
    CXType type = clang_getCanonicalType(clang_getCursorType(*variable));
    g_autofree char *name = cursor_qualified_name(*variable);
    if (!clang_isConstQualifiedType(type) && clang_getCXXAccessSpecifier(*variable) <= CX_CXXPublic)
      scaffold_observe(body, name, type);
  }
}

static char *write_called(const runner *self, bool is_hidden, bool with_variables) {
  if (cursor_is_main(self->function) && clang_Cursor_getNumArguments(self->function) > 0)
    return NULL;
  g_auto(source_slice) slice = cut(self, is_hidden, RUNNER_OLD_MAIN);
  g_autofree char *name = cursor_is_main(self->function) ? g_strdup(RUNNER_OLD_MAIN)
                                                         : cursor_qualified_name(self->function);
  g_autoptr(GString) body = g_string_new(NULL);
  if (is_hidden)
    g_string_append_printf(body, "  __typeof__(%s) *volatile entry_point = %s;\n", name, name);
  g_autofree char *call = write_call(self, is_hidden ? "entry_point" : name);
  add_call(self, body, call);
  if (with_variables)
    add_variables(body, &slice);
  GString *text = begin_program(self, &slice, strstr(body->str, " observe_"));
  g_string_append_printf(text, "\nint main(void) {\n%s  return 0;\n}\n", body->str);
  return g_string_free(text, false);
}

char *runner_write(const parsed_source *source, CXCursor function, runner_form form) {
  const source_entity *entity = graph_find(source->graph, function);
  g_autoptr(GArray) edits = edits_new();
  runner self = {.source = source,
                 .graph = source->graph,
                 .function = entity->cursor,
                 .piece = entity->definition,
                 .result = clang_getCanonicalType(clang_getCursorResultType(function)),
                 .edits = edits};
  if (form == RUNNER_AS_MAIN || form == RUNNER_AS_OBSERVING_MAIN)
    return write_as_main(&self, form == RUNNER_AS_OBSERVING_MAIN);
  if (form == RUNNER_CALL && cursor_is_main(function))
    return NULL;
  return write_called(&self, form != RUNNER_CALL, form == RUNNER_WITH_VARIABLES);
}
