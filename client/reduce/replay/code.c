#include "client/reduce/replay/code.h"

#include <dlfcn.h>

#include "client/reduce/replay/declarations.h"
#include "client/reduce/source/edits.h"
#include "client/reduce/source/lexer.h"

typedef struct code_editor {
  const replay_writer *writer;
  code_manner manner;
  const char *text;
  /* Sets of offsets, each plus 1: where the functions that ran are declared, and where the
   * constructors are that those name. */
  GHashTable *ran, *named;
  GArray *edits;
} code_editor;

/* ---- What ran ---- */

enum { PLACES = 4 };

/* An instance of a template is declared where the template is. */
static void find_places(CXCursor function, void *places[PLACES]) {
  CXCursor pattern = clang_getSpecializedCursorTemplate(function);
  const CXCursor forms[PLACES] = {function, clang_getCanonicalCursor(function),
                                  clang_getCursorDefinition(function),
                                  clang_getCanonicalCursor(pattern)};
  for (int i = 0; i < PLACES; i++) {
    unsigned offset = 0;
    bool is_ours = !clang_Cursor_isNull(forms[i]) && !declaration_is_system(forms[i]);
    clang_getExpansionLocation(clang_getCursorLocation(forms[i]), NULL, NULL, NULL, &offset);
    places[i] = is_ours ? GUINT_TO_POINTER(offset + 1) : NULL;
  }
}

static bool is_listed(GHashTable *set, CXCursor function) {
  void *places[PLACES];
  find_places(function, places);
  for (int i = 0; i < PLACES; i++)
    if (places[i] && g_hash_table_contains(set, places[i]))
      return true;
  return false;
}

static void list(GHashTable *set, CXCursor function) {
  void *places[PLACES];
  find_places(function, places);
  for (int i = 0; i < PLACES; i++)
    g_hash_table_add(set, places[i]);
}

static enum CXChildVisitResult find_named(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          void *named) {
  CXCursor used = clang_getCursorReferenced(cursor);
  bool is_variable = cursor.kind == CXCursor_DeclRefExpr && used.kind == CXCursor_VarDecl &&
                     clang_Cursor_hasVarDeclGlobalStorage(used);
  if ((is_variable || used.kind == CXCursor_Constructor) && !declaration_is_system(used) &&
      !is_listed(named, used)) {
    list(named, used);
    clang_visitChildren(clang_getCursorDefinition(used), find_named, named);
  }
  return CXChildVisit_Recurse;
}

static code_editor editor_new(const replay_writer *writer, code_manner manner) {
  const recorded_call *call = writer->scene->call;
  code_editor self = {writer,
                      manner,
                      writer->scene->source->text,
                      g_hash_table_new(NULL, NULL),
                      g_hash_table_new(NULL, NULL),
                      edits_new()};
  list(self.ran, call->root);
  CURSORS_EACH (call->entered, function) {
    list(self.ran, *function);
    if (writer->scene->cplusplus)
      clang_visitChildren(clang_getCursorDefinition(*function), find_named, self.named);
  }
  for (guint i = 0; i < call->outcalls->len; i++)
    list(self.named, g_array_index(call->outcalls, recorded_outcall, i).callee);
  return self;
}

static void editor_clear(code_editor *self) {
  g_hash_table_unref(self->ran);
  g_hash_table_unref(self->named);
  g_array_unref(self->edits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(code_editor, editor_clear)

/* ---- Classes ---- */

static bool is_constructor(CXCursor cursor) {
  return cursor.kind == CXCursor_Constructor ||
         (cursor.kind == CXCursor_FunctionTemplate &&
          clang_getTemplateCursorKind(cursor) == CXCursor_Constructor);
}

/* A class that loses its constructors can be filled in with braces. */
static bool stays(const code_editor *self, CXCursor constructor) {
  return self->manner.keeps_all || is_listed(self->ran, constructor) ||
         is_listed(self->named, constructor) ||
         clang_CXXConstructor_isCopyConstructor(constructor) ||
         clang_CXXConstructor_isMoveConstructor(constructor);
}

static GArray *members_of(const shape *form) {
  return declaration_members(clang_getTypeDeclaration(form->type));
}

/* Returns which parameter the expression is, from 1, or 0. */
static unsigned parameter_in(CXCursor constructor, CXCursor expression) {
  g_autoptr(GArray) children = cursor_children(expression);
  if (children->len == 1 &&
      (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_InitListExpr))
    return parameter_in(constructor, g_array_index(children, CXCursor, 0));
  for (int i = 0;
       expression.kind == CXCursor_DeclRefExpr && i < clang_Cursor_getNumArguments(constructor);
       i++)
    if (clang_equalCursors(clang_getCursorReferenced(expression),
                           clang_Cursor_getArgument(constructor, i)))
      return i + 1;
  return 0;
}

/* Sets each member's `parameter`, and returns how many have one. */
static unsigned match_parameters(shape *form, CXCursor constructor) {
  g_autoptr(GArray) parts = cursor_children(constructor);
  const CXCursor *part = (const CXCursor *)parts->data;
  unsigned matches = 0;
  for (guint i = 0; i < form->members->len; i++) {
    shape_member *member = &g_array_index(form->members, shape_member, i);
    member->parameter = 0;
    for (guint j = 0; j + 1 < parts->len; j++)
      if (part[j].kind == CXCursor_MemberRef && g_str_equal(cursor_name(part[j]), member->name))
        member->parameter = parameter_in(constructor, part[j + 1]);
    CXType type = clang_getArgType(clang_getCursorType(constructor), member->parameter - 1);
    matches += member->parameter && shape_of(form->table, type) == member->shape;
  }
  return matches;
}

/* Whether each parameter goes to a member of its type, and the body is empty. */
static bool only_passes_on(shape *form, CXCursor constructor) {
  g_autoptr(GArray) parts = cursor_children(constructor);
  if (!parts->len || form->is_polymorphic || clang_Cursor_getNumArguments(constructor) < 1)
    return false;
  CXCursor body = g_array_index(parts, CXCursor, parts->len - 1);
  g_autoptr(GArray) statements = cursor_children(body);
  return body.kind == CXCursor_CompoundStmt && !statements->len &&
         (int)match_parameters(form, constructor) == clang_Cursor_getNumArguments(constructor);
}

void code_classify(const replay_writer *writer, code_manner manner) {
  g_auto(code_editor) self = editor_new(writer, manner);
  for (guint i = 0; i < writer->classes->len; i++) {
    shape *form = writer->classes->pdata[i];
    g_autoptr(GArray) members = members_of(form);
    form->is_constructed = form->is_polymorphic;
    form->parameter_count = 0;
    CURSORS_EACH (members, member) {
      if (form->is_standard || !is_constructor(*member) || !stays(&self, *member))
        continue;
      form->is_constructed = true;
      if (!form->parameter_count && only_passes_on(form, *member))
        form->parameter_count = clang_Cursor_getNumArguments(*member);
    }
  }
}

static void remove_declaration(code_editor *self, CXCursor declaration) {
  unsigned start = cursor_start(declaration), end = cursor_end(declaration);
  const char *next = self->text + end + strspn(self->text + end, " \n");
  if (*next == ';' || *next == '=')
    end = (unsigned)(strchr(next, ';') + 1 - self->text);
  edits_add(self->edits, start, end, "");
}

/* It may run when the program ends. The edit starts a character early, and so overrides the
 * slice's own. */
static void empty_destructor(code_editor *self, CXCursor destructor) {
  g_autoptr(GArray) children = cursor_children(destructor);
  CURSORS_EACH (children, body) {
    if (body->kind != CXCursor_CompoundStmt || self->text[cursor_start(*body)] != '{')
      continue;
    unsigned start = cursor_start(*body) - 1;
    while (g_ascii_isspace(self->text[start]))
      start--;
    g_autofree char *empty = g_strdup_printf("%c {}", self->text[start]);
    edits_add(self->edits, start, cursor_end(*body), empty);
  }
}

static enum CXChildVisitResult trim_special_member(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                   void *data) {
  code_editor *self = data;
  if (!clang_isDeclaration(cursor.kind) || declaration_is_system(cursor))
    return CXChildVisit_Continue;
  if (is_constructor(cursor) && !stays(self, cursor))
    remove_declaration(self, cursor);
  else if (cursor.kind == CXCursor_Destructor && !is_listed(self->ran, cursor))
    empty_destructor(self, cursor);
  return cursor_is_function(cursor) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* References and constants get their real values later, by assignment. */
static void add_default_constructor(code_editor *self, const shape *form, bool has_others) {
  CXCursor declaration = clang_getTypeDeclaration(form->type);
  g_autoptr(GString) starts = g_string_new(NULL);
  SHAPE_EACH_MEMBER (form, member) {
    const char *separator = starts->len ? "," : " :";
    if (member->shape->is_reference)
      g_string_append_printf(starts, "%s %s(*(__typeof__(&%s))__builtin_malloc(sizeof %s))",
                             separator, member->name, member->name, member->name);
    else if (member->is_const)
      g_string_append_printf(starts, "%s %s()", separator, member->name);
  }
  if (!starts->len && !has_others)
    return;
  CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(declaration));
  unsigned close = cursor_end(clang_Cursor_isNull(pattern) ? declaration : pattern) - 1;
  g_autofree char *text = g_strdup_printf("  %s()%s%s\n", cursor_name(declaration), starts->str,
                                          starts->len ? " {}" : " = default;");
  if (self->text[close] == '}' && g_hash_table_add(self->named, GUINT_TO_POINTER(close + 1)))
    edits_add(self->edits, close, close, text);
}

/* An object needs a way to be made and destroyed, and all that its class's table lists. */
static void complete_class(code_editor *self, const shape *form) {
  if (declaration_is_system(clang_getTypeDeclaration(form->type)))
    return;
  g_autoptr(GArray) members = members_of(form);
  bool has_default = false, has_others = false;
  CURSORS_EACH (members, member) {
    bool is_kept = is_constructor(*member) && stays(self, *member);
    bool is_default = is_kept && clang_CXXConstructor_isDefaultConstructor(*member);
    has_default |= is_default;
    has_others |= is_kept;
    if (is_default || member->kind == CXCursor_Destructor || clang_CXXMethod_isVirtual(*member))
      cursors_add(self->writer->needed, *member);
  }
  if (form->is_constructed && !has_default)
    add_default_constructor(self, form, has_others);
}

/* ---- Variables and functions ---- */

static const new_initializer *find_initializer(const code_editor *self, CXCursor variable) {
  const GArray *all = self->writer->initializers;
  for (guint i = 0; i < all->len; i++)
    if (declaration_equal(g_array_index(all, new_initializer, i).variable, variable))
      return &g_array_index(all, new_initializer, i);
  return NULL;
}

/* The slice has dropped what it can of the old one, from the end of the declarator on. */
static void replace_initializer(code_editor *self, const GArray *tokens, new_initializer change) {
  CXCursor definition = clang_getCursorDefinition(change.variable);
  CXCursor variable = clang_Cursor_isNull(definition) ? change.variable : definition;
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getCursorLocation(variable), NULL, NULL, NULL, &offset);
  const lexeme *all = (const lexeme *)tokens->data, *name = all + lexer_find(tokens, offset);
  const lexeme *first = name + 1, *end;
  CXCursor old = clang_Cursor_getVarDeclInitializer(variable);
  bool has_arguments = first->kind == '(' && !clang_Cursor_isNull(old);
  while (first->kind && !strchr("={,;", first->kind) && !has_arguments)
    first = MAX(first, all + first->partner) + 1;
  for (end = first; end->kind && !strchr(",;", end->kind);)
    end = MAX(end, all + end->partner) + 1;
  if (!change.text && end == first)
    return;
  g_autoptr(GString) text = g_string_new_len(self->text + name->start, first[-1].end - name->start);
  CXType type = clang_getCanonicalType(clang_getCursorType(variable));
  g_autofree char *length = g_strdup_printf("[%lld]", clang_getArraySize(type));
  g_string_replace(text, "[]", length, 1);
  if (change.text || self->writer->scene->cplusplus)
    g_string_append_printf(text, " = %s", change.text ? change.text : "{}");
  edits_add(self->edits, name->start, end[-1].end, text->str);
}

const char *code_stand_in(replay_writer *writer, CXCursor callee) {
  const char *name = cursor_name(callee);
  bool is_system = callee.kind == CXCursor_FunctionDecl && !g_str_has_prefix(name, "operator") &&
                   (declaration_is_system(callee) ||
                    dlsym(RTLD_DEFAULT, cursor_intern(clang_Cursor_getMangling(callee))));
  return is_system ? writer_text(writer, "recorded_%s", name) : NULL;
}

static void call_stand_ins(code_editor *self, replay_writer *writer, const GArray *tokens) {
  g_autoptr(GArray) callees = cursors_new();
  for (guint i = 0; i < writer->scene->outcalls->len; i++)
    cursors_add(callees, g_array_index(writer->scene->outcalls, scene_outcall, i).callee);
  CURSORS_EACH (callees, callee) {
    const char *stand_in = code_stand_in(writer, *callee);
    for (guint i = 3; stand_in && i < tokens->len; i++) {
      const lexeme *at = &g_array_index(tokens, lexeme, i);
      if (lexeme_is(at, cursor_name(*callee)) && at[1].kind == '(' && at[-1].kind != '.' &&
          (at[-1].kind != '>' || at[-2].kind != '-'))
        edits_add(self->edits, lexeme_is(at - 3, "std") ? at[-3].start : at->start, at->end,
                  stand_in);
    }
  }
}

static void forbid_inlining(code_editor *self) {
  CXCursor root = self->writer->scene->call->root;
  unsigned start = cursor_start(root);
  if (!g_str_has_prefix(self->text + start, "template") &&
      !g_str_has_prefix(self->text + start, "extern \""))
    edits_add(self->edits, start, start, "__attribute__((noinline)) ");
}

static bool may_run(CXCursor function, void *data) {
  const code_editor *self = data;
  return is_listed(self->ran, function) ||
         (is_constructor(function)
              ? stays(self, function)
              : self->manner.keeps_all && function.kind != CXCursor_Destructor);
}

/* A variable that the call did not touch needs no value, but a constant may be folded. */
static bool needs_initializer(CXCursor variable, void *data) {
  CXType type = clang_getCanonicalType(clang_getCursorType(variable));
  return !find_initializer(data, variable) &&
         (clang_isConstQualifiedType(type) || ((const code_editor *)data)->manner.keeps_all);
}

source_slice code_slice(replay_writer *writer, code_manner manner) {
  const parsed_source *source = writer->scene->source;
  g_auto(code_editor) self = editor_new(writer, manner);
  g_autoptr(GArray) tokens = lexer_split(source->text);
  if (writer->scene->cplusplus)
    clang_visitChildren(clang_getTranslationUnitCursor(source->unit), trim_special_member, &self);
  for (guint i = 0; i < writer->classes->len; i++)
    complete_class(&self, writer->classes->pdata[i]);
  for (guint i = 0; i < writer->initializers->len; i++)
    replace_initializer(&self, tokens, g_array_index(writer->initializers, new_initializer, i));
  call_stand_ins(&self, writer, tokens);
  if (manner.forbids_inlining)
    forbid_inlining(&self);
  source_slice slice = slice_make(source, &(slice_request){.needed = writer->needed,
                                                           .may_run = may_run,
                                                           .needs_initializer = needs_initializer,
                                                           .data = &self,
                                                           .opens_classes = true,
                                                           .name_for_main = CODE_OLD_MAIN,
                                                           .marks_shared = manner.marks_shared,
                                                           .edits = self.edits});
  for (guint i = slice.undefined->len; i--;) {
    CXCursor missing = g_array_index(slice.undefined, CXCursor, i);
    if (is_constructor(missing) && !stays(&self, missing))
      g_array_remove_index(slice.undefined, i);
  }
  return slice;
}
