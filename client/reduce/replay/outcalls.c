#include "client/reduce/replay/outcalls.h"

#include "client/reduce/replay/code.h"
#include "client/reduce/replay/declarations.h"
#include "client/reduce/replay/virtuals.h"

#define TEXT(...) writer_text(writer, __VA_ARGS__)

/* ---- Heads ---- */

static CXType type_of(CXCursor function) {
  return clang_getCanonicalType(clang_getCursorType(function));
}

static shape *parameter_shape(const replay_writer *writer, CXType type, int index) {
  return shape_of(writer->scene->shapes, clang_getArgType(type, index));
}

static const char *parameter_name(replay_writer *writer, CXCursor function, int index) {
  const char *name = cursor_name(clang_Cursor_getArgument(function, index));
  name += strspn(name, "_");
  return writer_local_name(writer, g_ascii_isalpha(*name) ? name : TEXT("p%d", index + 1));
}

static bool is_special(CXCursor function) {
  return function.kind == CXCursor_Constructor || function.kind == CXCursor_Destructor;
}

/* The cursor may be null. */
static const char *head(replay_writer *writer, CXCursor function, CXType type, const char *name) {
  g_autoptr(GPtrArray) parameters = g_ptr_array_new();
  for (int i = 0; i < clang_getNumArgTypes(type); i++)
    g_ptr_array_add(parameters, (char *)writer_declare(writer, parameter_shape(writer, type, i),
                                                       parameter_name(writer, function, i)));
  if (type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type))
    g_ptr_array_add(parameters, "...");
  else if (type.kind == CXType_FunctionProto && !parameters->len && !writer->scene->cplusplus)
    g_ptr_array_add(parameters, "void");
  bool is_noexcept =
      function.kind != CXCursor_Destructor && writer->scene->cplusplus &&
      clang_getExceptionSpecificationType(type) > CXCursor_ExceptionSpecificationKind_None;
  const char *declarator =
      TEXT("%s(%s)%s%s", name, writer_list(writer, parameters),
           clang_CXXMethod_isConst(function) ? " const" : "", is_noexcept ? " noexcept" : "");
  if (is_special(function) || function.kind == CXCursor_ConversionFunction)
    return declarator;
  return writer_declare(writer, shape_of(writer->scene->shapes, clang_getResultType(type)),
                        declarator);
}

/* At link time the compiler knows that no other definition comes. */
static const char *opaque(const replay_writer *writer) {
  return writer->scene->source->subject->at_link_time ? "__attribute__((weak, noinline))"
                                                      : "__attribute__((weak))";
}

/* ---- Those that were called ---- */

/* One call of the function. */
typedef struct turn {
  const char *changes, *result;
} turn;

static turn write_turn(const call_observer *observer, const scene_outcall *outcall) {
  replay_writer *writer = observer->writer;
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  setup_changes(observer->setup, outcall->changes, statements);
  for (int i = 0; i < clang_getNumArgTypes(outcall->type); i++) {
    named_value parameter = {parameter_shape(writer, outcall->type, i),
                             scene_output_address(writer->scene, outcall, i),
                             .path = parameter_name(writer, outcall->callee, i)};
    if (parameter.address)
      setup_output(observer->setup, outcall->changes, parameter, statements);
  }
  GString *changes = g_string_new(NULL);
  for (guint i = 0; i < statements->len; i++)
    if (statements->pdata[i])
      g_string_append_printf(changes, "%s ", (const char *)statements->pdata[i]);
  const shape *form = outcall->result.shape;
  bool has_result = form->size && !is_special(outcall->callee);
  return (turn){writer_keep(writer, g_string_free(changes, false)),
                has_result ? setup_passed(observer->setup, &outcall->result) : NULL};
}

static const char *ending(replay_writer *writer, turn one) {
  return one.result ? TEXT("%sreturn %s;", one.changes, one.result)
                    : TEXT("%sreturn;", one.changes);
}

static bool is_same(turn a, turn b) {
  return g_str_equal(a.changes, b.changes) && !g_strcmp0(a.result, b.result);
}

/* The last turn repeats, so a shorter input may call more or less often than the real one did. */
static void write_turns(replay_writer *writer, GString *body, const shape *form, const turn *turns,
                        guint count) {
  turn last = turns[count - 1];
  while (count && is_same(turns[count - 1], last))
    count--;
  bool is_list = form->kind == SHAPE_INTEGER || form->kind == SHAPE_REAL;
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    is_list &= !*turns[i].changes;
    g_ptr_array_add(results, (char *)turns[i].result);
  }
  if (count)
    g_string_append(body, "  static unsigned turn;\n");
  if (count && is_list) {
    g_string_append_printf(body, "  static %s = {%s};\n", writer_declare(writer, form, "results[]"),
                           writer_list(writer, results));
    g_string_append(body,
                    "  if (turn < sizeof results / sizeof *results) return results[turn++];\n");
  } else if (count) {
    g_string_append(body, "  switch (turn++) {\n");
    for (guint i = 0; i < count; i++)
      if (!is_same(turns[i], last))
        g_string_append_printf(body, "  case %u: %s\n", i, ending(writer, turns[i]));
    g_string_append(body, "  }\n");
  }
  if (last.result || *last.changes)
    g_string_append_printf(body, "  %s\n", last.result ? ending(writer, last) : last.changes);
}

static void observe_arguments(const call_observer *observer, const scene_outcall *first,
                              GString *body) {
  replay_writer *writer = observer->writer;
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  call_observer own = {writer, observer->setup, observer->reach, statements};
  for (int i = 0; i < clang_getNumArgTypes(first->type); i++) {
    const shape *form = parameter_shape(writer, first->type, i);
    /* What it is to fill in has no value yet. */
    bool is_output = scene_output_address(writer->scene, first, i);
    if (form->kind != SHAPE_POINTER || (observer->reach > OBSERVE_WRONG && !is_output))
      observe_value(&own, form, parameter_name(writer, first->callee, i));
  }
  for (guint i = 0; i < statements->len; i++)
    g_string_append_printf(body, "  %s\n", (const char *)statements->pdata[i]);
}

static bool have_same_callee(const scene_outcall *a, const scene_outcall *b) {
  return a->is_foreign || b->is_foreign ? a->recorded->address == b->recorded->address
                                        : declaration_equal(a->callee, b->callee);
}

static const char *write_body(const call_observer *observer, const scene_outcall *first) {
  replay_writer *writer = observer->writer;
  const call_scene *scene = writer->scene;
  g_autoptr(GArray) turns = g_array_new(false, false, sizeof(turn));
  for (guint i = 0; i < scene->outcalls->len; i++) {
    const scene_outcall *outcall = &g_array_index(scene->outcalls, scene_outcall, i);
    if (have_same_callee(outcall, first))
      g_array_append_vals(turns, (turn[]){write_turn(observer, outcall)}, 1);
  }
  GString *body = g_string_new("{\n");
  if (!scene->call->wrong_address)
    observe_arguments(observer, first, body);
  write_turns(writer, body, first->result.shape, (const turn *)turns->data, turns->len);
  return writer_keep(writer, g_string_free(g_string_append(body, "}"), false));
}

/* Returns an array of scene_outcall: the first of each callee whose type is known. */
static GPtrArray *list_callees(const call_scene *scene) {
  GPtrArray *firsts = g_ptr_array_new();
  for (guint i = 0; i < scene->outcalls->len; i++) {
    scene_outcall *outcall = &g_array_index(scene->outcalls, scene_outcall, i);
    bool is_new = outcall->type.kind != CXType_Invalid;
    for (guint j = 0; is_new && j < firsts->len; j++)
      is_new = !have_same_callee(outcall, firsts->pdata[j]);
    if (is_new)
      g_ptr_array_add(firsts, outcall);
  }
  return firsts;
}

/* Returns NULL for a function that needs no definition of its own. */
static const char *name_to_define(replay_writer *writer, const scene_outcall *first) {
  if (first->is_foreign)
    return clang_Cursor_isNull(first->callee) ? writer_callback_name(writer, first) : NULL;
  const char *stand_in = code_stand_in(writer, first->callee);
  if (!stand_in && (declaration_is_system(first->callee) ||
                    !clang_Cursor_isNull(clang_getCursorDefinition(first->callee))))
    return NULL;
  cursors_add(writer->defined, first->callee);
  return stand_in ? stand_in : writer_mention(writer, first->callee);
}

static void derive(const call_observer *observer, made_up_class derived, GString *declarations,
                   GString *definitions) {
  replay_writer *writer = observer->writer;
  g_autoptr(GArray) entries = virtuals_list(derived.base);
  g_string_append_printf(declarations, "struct %s : %s {\n", derived.name, derived.base->spelling);
  for (guint i = 0; i < entries->len; i++) {
    CXCursor function = g_array_index(entries, CXCursor, i);
    const scene_outcall *first = virtuals_foreign(writer->scene, derived.table, i);
    if (function.kind == CXCursor_Destructor ||
        (!first && !clang_CXXMethod_isPureVirtual(function)))
      continue;
    const char *name = cursor_name(function);
    g_string_append_printf(declarations, "  %s%s\n",
                           head(writer, function, type_of(function), name),
                           first ? ";" : " { __builtin_trap(); }");
    if (first)
      g_string_append_printf(
          definitions, "\n%s %s %s\n", opaque(writer),
          head(writer, function, first->type, TEXT("%s::%s", derived.name, name)),
          write_body(observer, first));
  }
  g_string_append(declarations, "};\n");
}

outcall_texts outcalls_define(const call_observer *observer) {
  replay_writer *writer = observer->writer;
  g_autoptr(GPtrArray) firsts = list_callees(writer->scene);
  GString *declarations = g_string_new(NULL), *definitions = g_string_new(NULL);
  for (guint i = 0; i < firsts->len; i++) {
    const scene_outcall *first = firsts->pdata[i];
    const char *name = name_to_define(writer, first);
    if (!name)
      continue;
    const char *body = write_body(observer, first);
    const char *start = head(writer, first->callee, first->type, name);
    if (first->is_foreign)
      g_string_append_printf(declarations, "%s;\n", start);
    g_string_append_printf(definitions, "\n%s %s %s\n", opaque(writer), start, body);
  }
  for (guint i = 0; i < writer->subclasses->len; i++)
    derive(observer, g_array_index(writer->subclasses, made_up_class, i), declarations,
           definitions);
  return (outcall_texts){writer_keep(writer, g_string_free(declarations, false)),
                         writer_keep(writer, g_string_free(definitions, false))};
}

void outcalls_declare(replay_writer *writer, GString *slice) {
  g_autoptr(GPtrArray) firsts = list_callees(writer->scene);
  for (guint i = 0; i < firsts->len; i++) {
    const scene_outcall *first = firsts->pdata[i];
    const char *name = code_stand_in(writer, first->callee);
    const char *use =
        name && declaration_is_system(first->callee) ? strstr(slice->str, name) : NULL;
    if (!use)
      continue;
    const char *include = g_strrstr_len(slice->str, use - slice->str, "#include");
    g_string_insert(slice, include ? strchr(include, '\n') + 1 - slice->str : 0,
                    TEXT("%s;\n", head(writer, first->callee, first->type, name)));
  }
}

/* ---- Those that were not ---- */

static const char *define_variable(replay_writer *writer, CXCursor variable) {
  const char *name = writer_keep(writer, declaration_full_name(variable));
  CXType type = clang_getCanonicalType(clang_getCursorType(variable));
  const char *start = clang_getCursorTLSKind(variable) == CXTLS_None ? "" : "__thread ";
  const char *value = writer->scene->cplusplus ? " = {}" : "";
  if (type.kind == CXType_IncompleteArray)
    return TEXT("%s__typeof__(%s[0]) %s[1]%s;\n", start, name, name, value);
  if (clang_Type_getSizeOf(type) < 0)
    return TEXT("char storage_of_%s[64] __asm__(\"%s\");\n", cursor_name(variable),
                cursor_intern(clang_Cursor_getMangling(variable)));
  return TEXT("%s%s __typeof__(%s) %s%s;\n", start, opaque(writer), name, name, value);
}

const char *outcalls_complete(replay_writer *writer, const GArray *undefined) {
  GString *text = g_string_new(NULL);
  CURSORS_EACH (undefined, missing) {
    if (declaration_is_among(writer->defined, *missing))
      continue;
    const char *name = writer_keep(writer, declaration_full_name(*missing));
    if (missing->kind == CXCursor_VarDecl)
      g_string_append(text, define_variable(writer, *missing));
    else
      g_string_append_printf(text, "%s %s {%s}\n", opaque(writer),
                             head(writer, *missing, type_of(*missing), name),
                             is_special(*missing) ? "" : " __builtin_trap(); ");
  }
  return writer_keep(writer, g_string_free(text, false));
}
