#include "client/reduce/replay/program.h"

#include "client/reduce/replay/code.h"
#include "client/reduce/replay/declarations.h"
#include "client/reduce/replay/outcalls.h"

#define TEXT(...) writer_text(self->writer, __VA_ARGS__)

typedef struct program {
  program_manner manner;
  const call_scene *scene;
  replay_writer *writer;
  call_setup *setup;
  /* Of strings: the end of `main`. */
  GPtrArray *statements;
  outcall_texts outcalls;
} program;

static void program_clear(program *self) {
  g_clear_pointer(&self->setup, setup_free);
  g_clear_pointer(&self->writer, writer_free);
  g_clear_pointer(&self->statements, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(program, program_clear)

static void state(program *self, const char *statement) {
  g_ptr_array_add(self->statements, (char *)statement);
}

/* ---- The call ---- */

static bool is_overloaded(CXCursor function) {
  CXCursor scope = clang_getCursorSemanticParent(function);
  g_autoptr(GArray) siblings =
      cursor_is_class(scope) ? declaration_members(scope) : cursor_children(scope);
  unsigned namesakes = 0;
  CURSORS_EACH (siblings, sibling)
    namesakes += cursor_name(*sibling) == cursor_name(function) &&
                 clang_equalCursors(*sibling, clang_getCanonicalCursor(*sibling));
  return namesakes > 1 || clang_Cursor_getNumTemplateArguments(function) > 0;
}

/* Those that are left out must be deduced. */
static const char *template_arguments(program *self, CXCursor root) {
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  for (int i = 0; i < clang_Cursor_getNumTemplateArguments(root); i++) {
    enum CXTemplateArgumentKind kind = clang_Cursor_getTemplateArgumentKind(root, i);
    CXType type = clang_Cursor_getTemplateArgumentType(root, i);
    if (kind == CXTemplateArgumentKind_Integral) {
      g_ptr_array_add(arguments,
                      (char *)TEXT("%lld", clang_Cursor_getTemplateArgumentValue(root, i)));
    } else if (kind == CXTemplateArgumentKind_Type) {
      writer_type(self->writer, shape_of(self->scene->shapes, type));
      g_ptr_array_add(arguments, (char *)writer_keep(self->writer, declaration_type_name(type)));
    } else {
      break;
    }
  }
  return arguments->len ? TEXT("<%s>", writer_list(self->writer, arguments)) : "";
}

static const char *write_arguments(program *self) {
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  bool needs_types = self->scene->cplusplus && self->manner.style != CALL_BY_POINTER &&
                     is_overloaded(self->scene->call->root);
  for (guint i = 0; i < self->scene->arguments->len; i++) {
    const passed_value *argument = &g_array_index(self->scene->arguments, passed_value, i);
    const shape *form = argument->shape;
    const char *value = setup_passed(self->setup, argument);
    bool is_scalar = form->kind == SHAPE_INTEGER || form->kind == SHAPE_REAL ||
                     (form->kind == SHAPE_POINTER && !form->is_reference);
    if (is_scalar && self->manner.style == CALL_WITH_VARIABLES) {
      const char *name = writer_name(self->writer, argument->name);
      state(self,
            TEXT("%s = %s;", writer_declare(self->writer, form, TEXT("volatile %s", name)), value));
      value = name;
    } else if (is_scalar && needs_types) {
      value = TEXT("(%s)(%s)", writer_type(self->writer, form), value);
    }
    g_ptr_array_add(arguments, (char *)value);
  }
  return writer_list(self->writer, arguments);
}

/* The type of the pointer picks one of several functions of that name. */
static void declare_pointer(program *self, const char *name) {
  CXCursor root = self->scene->call->root;
  const shape *owner = self->scene->this_shape;
  if (!self->scene->cplusplus) {
    state(self, TEXT("__typeof__(%s) *volatile call = %s;", name, name));
  } else if (is_overloaded(root)) {
    const shape *type = shape_of(self->scene->shapes, clang_getCursorType(root));
    state(self, TEXT("using signature = %s;", writer_type(self->writer, type)));
    state(self, TEXT("signature %s%s*volatile call = &%s;", owner ? owner->spelling : "",
                     owner ? "::" : "", name));
  } else {
    state(self, TEXT("auto volatile call = &%s;", name));
  }
}

static const char *write_call(program *self) {
  const call_scene *scene = self->scene;
  CXCursor root = scene->call->root;
  const char *instance = template_arguments(self, root);
  const char *name = TEXT("%s%s", writer_mention(self->writer, root), instance);
  const char *this =
      scene->this_shape ? setup_pointer(self->setup, scene->this_address, scene->this_shape) : NULL;
  const char *arguments = write_arguments(self);
  if (cursor_is_main(root))
    name = CODE_OLD_MAIN;
  if (scene->this_shape && root.kind == CXCursor_Constructor)
    return TEXT("new (%s) %s(%s)", this, scene->this_shape->spelling, arguments);
  bool is_hidden = self->manner.style == CALL_BY_POINTER && root.kind != CXCursor_Destructor;
  if (is_hidden)
    declare_pointer(self, name);
  if (!this)
    return TEXT("%s(%s)", is_hidden ? "call" : name, arguments);
  const char *access = *this == '&' && !strchr(this, '+')
                           ? TEXT("%s.", this + 1)
                           : TEXT(strpbrk(this, "(+") ? "(%s)->" : "%s->", this);
  return is_hidden ? TEXT("(%s*call)(%s)", access, arguments)
                   : TEXT("%s%s%s(%s)", access, cursor_name(root), instance, arguments);
}

static void write_parts(program *self) {
  const call_scene *scene = self->scene;
  setup_symbols(self->setup);
  const char *call = write_call(self);
  setup_finish(self->setup);
  g_autoptr(GPtrArray) observations = g_ptr_array_new();
  call_observer observer = {self->writer, self->setup, self->manner.reach, observations};
  self->outcalls = outcalls_define(&observer);
  setup_finish(self->setup);
  bool has_wrong = observe_outputs(&observer);
  const shape *result = shape_of(scene->shapes, clang_getCursorResultType(scene->call->root));
  if (result->size && (!has_wrong || self->manner.reach > OBSERVE_WRONG)) {
    const char *declaration = !scene->cplusplus ? writer_declare(self->writer, result, "result")
                              : result->is_reference ? "auto &&result"
                                                     : "auto result";
    state(self, TEXT("%s = %s;", declaration, call));
    g_autoptr(GPtrArray) of_result = g_ptr_array_new();
    observer.statements = of_result;
    observe_value(&observer, result, "result");
    g_ptr_array_extend(has_wrong ? observations : self->statements, of_result, NULL, NULL);
  } else {
    state(self, TEXT("%s;", call));
  }
  g_ptr_array_extend(self->statements, observations, NULL, NULL);
}

/* ---- The whole ---- */

static void append_statements(GString *text, const GPtrArray *statements) {
  for (guint i = 0; i < statements->len; i++)
    if (statements->pdata[i])
      g_string_append_printf(text, "  %s\n", (const char *)statements->pdata[i]);
}

static char *assemble(program *self, code_manner code) {
  replay_writer *writer = self->writer;

  g_auto(source_slice) slice = code_slice(writer, code);
  GString *text = g_string_new(slice.text);
  outcalls_declare(writer, text);
  if (self->scene->call->root.kind == CXCursor_Constructor)
    g_string_append(text, "#include <new>\n");
  const char *completions = outcalls_complete(writer, slice.undefined);
  g_string_append_printf(text, "\n" OBSERVE_DECLARATIONS "\n%s%s%s%s\nint main(%s) {\n",
                         completions, self->outcalls.declarations, writer->definitions->str,
                         self->outcalls.definitions, self->scene->cplusplus ? "" : "void");
  append_statements(text, writer->allocations);
  append_statements(text, writer->statements);
  append_statements(text, self->statements);
  return g_string_free(g_string_append(text, "  return 0;\n}\n"), false);
}

static void start(program *self, replay_writer model) {
  program_clear(self);
  self->writer = writer_new(model);
  self->setup = setup_new(self->writer);
  self->statements = g_ptr_array_new();
  write_parts(self);
}

char *program_write(const call_scene *scene, const object_set *objects, GHashTable *reserved,
                    program_manner manner) {
  g_autoptr(input_cut) cut = cut_new(scene, objects, manner.limit);
  replay_writer model = {scene, objects, cut, .reserved = reserved};
  code_manner code = {manner.keeps_all, manner.style >= CALL_WITH_CONSTANTS,
                      manner.style != CALL_WITH_CONSTANTS};
  g_auto(program) self = {.manner = manner, .scene = scene};
  start(&self, model);
  /* How a class's objects are written depends on what stays of it, which a first draft tells. */
  if (self.writer->classes->len) {
    code_classify(self.writer, code);
    start(&self, model);
  }
  return assemble(&self, code);
}
