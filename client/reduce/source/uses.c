#include "client/reduce/source/uses.h"

#include <string.h>

#include "client/reduce/source/companions.h"
#include "client/reduce/source/pieces.h"

typedef struct use_finder {
  source_graph *graph;
  /* For each token, whether libclang has said all that it means. */
  bool *resolved;
} use_finder;

/* ---- Entities ---- */

/* These are the definitions that libclang does not take for such. */
static bool defines(const source_graph *self, const source_piece *piece, CXCursor cursor) {
  if (cursor.kind != CXCursor_VarDecl && !cursor_is_function(cursor))
    return false;
  if (cursor.kind == CXCursor_VarDecl && !self->cplusplus &&
      clang_Cursor_getStorageClass(cursor) != CX_SC_Extern)
    return true;
  if (cursor.kind == CXCursor_VarDecl &&
      !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor)))
    return true;
  if (cursor_is_function(cursor) && piece_body(self, piece) < piece->end)
    return true;
  return clang_Cursor_hasAttrs(cursor) && piece_head_has(self, piece, COMPANIONS_ALIASES);
}

static void declare(source_graph *self, source_piece *piece, CXCursor cursor) {
  unsigned token;
  if (cursor.kind == CXCursor_FriendDecl)
    cursor = piece_function(piece);
  if (!graph_locate(self, cursor, &token))
    return;
  if (cursor.kind == CXCursor_EnumDecl) {
    g_autoptr(GArray) constants = cursor_children(cursor);
    CURSORS_EACH (constants, constant)
      if (constant->kind == CXCursor_EnumConstantDecl)
        declare(self, piece, *constant);
  }
  source_entity *entity = graph_add_entity(self, cursor);
  self->declared[token] = entity;
  if (!entity->definition && defines(self, piece, cursor)) {
    entity->cursor = cursor;
    entity->definition = piece;
  }
  if (piece != entity->definition)
    g_ptr_array_add(entity->declarations, piece);
  source_use own = {.token = piece->end - 1, .entity = entity};
  if (piece == entity->definition)
    g_array_append_val(piece->uses, own);
}

/* ---- Uses ---- */

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, void *data) {
  source_graph *self = data;
  unsigned token;
  if (depth && graph_token_at(self, stack[depth - 1], &token) &&
      !g_hash_table_contains(self->includes, file))
    g_hash_table_insert(self->includes, file, self->owners[token]);
}

static void add_use(source_graph *self, source_use use) {
  source_piece *user = self->owners[use.token];
  if (!use.entity && (!use.piece || use.piece == user))
    return;
  g_array_append_val(user->uses, use);
  GPtrArray *users = use.entity ? use.entity->users : NULL;
  if (users && (!users->len || users->pdata[users->len - 1] != user))
    g_ptr_array_add(users, user);
}

static void use_declaration(source_graph *self, unsigned token, CXCursor declaration) {
  source_use use = graph_use_of(self, declaration);
  use.token = token;
  add_use(self, use);
}

/* An object needs its destructor and its virtual functions, though nothing names them. */
static void use_object(source_graph *self, unsigned token, CXCursor class) {
  unsigned name;
  if (!graph_locate(self, class, &name))
    return;
  g_autoptr(GArray) members = cursor_children(class);
  CURSORS_EACH (members, member) {
    if (member->kind == CXCursor_CXXBaseSpecifier)
      use_object(self, token, clang_getTypeDeclaration(clang_getCursorType(*member)));
    else if (member->kind == CXCursor_Destructor || clang_CXXMethod_isVirtual(*member))
      use_declaration(self, token, *member);
  }
}

static void note_reference(use_finder *finder, unsigned token, CXCursor target) {
  source_graph *self = finder->graph;
  if (target.kind == CXCursor_OverloadedDeclRef) {
    for (unsigned i = 0; i < clang_getNumOverloadedDecls(target); i++)
      use_declaration(self, token, clang_getOverloadedDecl(target, i));
    return;
  }
  if (!clang_isDeclaration(target.kind) && target.kind != CXCursor_MacroDefinition)
    return;
  unsigned name;
  bool is_own = graph_locate(self, target, &name);
  /* Every header opens it, and what is named in it says which one is needed. */
  if (target.kind == CXCursor_Namespace && g_str_equal(cursor_name(target), "std")) {
    finder->resolved[token] = true;
    return;
  }
  if (target.kind == CXCursor_Namespace)
    target = clang_getCanonicalCursor(target);
  use_declaration(self, token, target);
  if (target.kind == CXCursor_Constructor)
    use_object(self, token, clang_getCursorSemanticParent(target));
  bool is_instance = !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(target));
  /* A template's specializations are found by its name. */
  bool is_generic = is_instance || target.kind == CXCursor_ClassTemplate ||
                    target.kind == CXCursor_FunctionTemplate ||
                    target.kind == CXCursor_UnexposedDecl;
  if (!(is_own && is_generic) && lexeme_is(graph_token(self, token), cursor_name(target)))
    finder->resolved[token] = true;
}

static enum CXChildVisitResult find_uses(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                         void *data) {
  use_finder *finder = data;
  enum CXCursorKind kind = cursor.kind;
  bool refers = clang_isReference(kind) || kind == CXCursor_DeclRefExpr ||
                kind == CXCursor_MemberRefExpr || kind == CXCursor_CallExpr ||
                kind == CXCursor_MacroExpansion;
  if (!refers && !clang_isDeclaration(kind) && !clang_isPreprocessing(kind))
    return CXChildVisit_Recurse;
  unsigned token;
  if (!graph_locate(finder->graph, cursor, &token))
    return refers ? CXChildVisit_Recurse : CXChildVisit_Continue;
  /* A specialization needs its template. */
  if (clang_isDeclaration(kind) && !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)))
    use_declaration(finder->graph, token, clang_getSpecializedCursorTemplate(cursor));
  if (refers)
    note_reference(finder, token, clang_getCursorReferenced(cursor));
  else if (!clang_isInvalidDeclaration(cursor) && kind != CXCursor_UsingDeclaration &&
           kind != CXCursor_FriendDecl)
    finder->resolved[token] = true;
  return CXChildVisit_Recurse;
}

static void guess_uses(source_graph *self, unsigned token) {
  const lexeme *at = graph_token(self, token);
  GQuark word = at->word;
  if (at->kind == LEXEME_LITERAL && token > 1 && lexeme_is_among(at - 2, COMPANIONS_ALIASES)) {
    g_autofree char *name = g_strndup(self->text + at->start + 1, at->end - at->start - 2);
    word = g_quark_from_string(name);
  }
  const GPtrArray *namesakes =
      word ? g_hash_table_lookup(self->by_name, GUINT_TO_POINTER(word)) : NULL;
  POINTERS_EACH (source_entity, namesakes, entity)
    add_use(self, (source_use){.token = token, .entity = entity, .is_guess = true});
}

/* What libclang could not parse may need any header. */
static void use_includes_at_errors(source_graph *self) {
  for (unsigned i = 0, count = clang_getNumDiagnostics(self->unit); i < count; i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(self->unit, i);
    unsigned token;
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
        graph_token_at(self, clang_getDiagnosticLocation(diagnostic), &token))
      POINTERS_EACH (source_piece, self->pieces, piece)
        if (piece_is_directive(self, piece, "#include"))
          add_use(self, (source_use){.token = token, .piece = piece});
    clang_disposeDiagnostic(diagnostic);
  }
}

static void find_all_uses(source_graph *self) {
  g_autofree bool *resolved = g_new0(bool, self->tokens->len + 1);
  use_finder finder = {self, resolved};
  clang_getInclusions(self->unit, note_inclusion, self);
  clang_visitChildren(clang_getTranslationUnitCursor(self->unit), find_uses, &finder);
  for (unsigned i = 0; i < self->tokens->len; i++)
    if (!resolved[i])
      guess_uses(self, i);
  use_includes_at_errors(self);
}

void uses_find(source_graph *self) {
  pieces_divide(self);
  POINTERS_EACH (source_piece, self->pieces, piece)
    CURSORS_EACH (piece->cursors, cursor)
      declare(self, piece, *cursor);
  find_all_uses(self);
  companions_find(self);
}
