#include "client/reduce/source/companions.h"

#include <string.h>

#include "client/reduce/source/pieces.h"

/* The language and its library call functions of these names. */
#define PROTOCOL                                                                                   \
  " operator begin end rbegin rend cbegin cend size data empty swap get lock unlock try_lock "     \
  "push_back push_front pop_back pop_front emplace_back insert front back allocate deallocate "    \
  "construct destroy max_size min max await_ready await_suspend await_resume get_return_object "   \
  "initial_suspend final_suspend return_void return_value yield_value unhandled_exception "        \
  "await_transform make_error_code "

#define STREAMS                                                                                    \
  " ostream istream stringstream ostringstream istringstream cout cerr cin ostream_iterator "      \
  "istream_iterator "

static void bring(source_piece *leader, source_piece *piece) {
  source_use use = {.token = leader->first, .piece = piece};
  g_array_append_val(leader->uses, use);
}

static bool is_protocol(const source_graph *graph, CXCursor function) {
  unsigned name;
  return graph_locate(graph, function, &name) &&
         lexeme_is_among(graph_token(graph, name), PROTOCOL);
}

static bool is_optional_member(const source_graph *graph, const source_piece *piece) {
  CXCursor function = piece_function(piece);
  if (clang_Cursor_isNull(function))
    return false;
  enum CXCursorKind kind = function.kind == CXCursor_FunctionTemplate
                               ? clang_getTemplateCursorKind(function)
                               : function.kind;
  return (kind == CXCursor_CXXMethod || kind == CXCursor_FunctionDecl) &&
         !clang_CXXMethod_isVirtual(function) && !is_protocol(graph, function) &&
         !piece_head_has(graph, piece, " virtual override final ");
}

/* Its definition may be elsewhere, but is not missed unless something uses it. */
static void bring_member(const source_graph *graph, source_piece *piece) {
  bring(piece->parent, piece);
  CURSORS_EACH (piece->cursors, cursor) {
    source_entity *entity = cursor_is_function(*cursor) ? graph_find(graph, *cursor) : NULL;
    if (entity && entity->definition)
      bring(piece, entity->definition);
  }
}

/* It follows the last class in its head, since it is of no use without any one of them. */
static void follow_classes(const source_graph *graph, source_piece *piece) {
  source_piece *latest = NULL;
  for (guint i = 0, body = piece_body(graph, piece); i < piece->uses->len; i++) {
    const source_use *use = &g_array_index(piece->uses, source_use, i);
    source_piece *type = use->entity && use->token < body ? use->entity->definition : NULL;
    if (type && type != piece && !cursor_is_function(use->entity->cursor) &&
        (cursor_is_class(use->entity->cursor) || use->entity->cursor.kind == CXCursor_EnumDecl ||
         !latest))
      latest = type;
  }
  if (latest)
    bring(latest, piece);
}

/* It would bring in much. Code that is no template names it where it needs it. */
static void follow_printing_templates(const source_graph *graph, source_piece *piece) {
  for (unsigned i = 0; i < graph->tokens->len; i++) {
    source_piece *user = graph->owners[i];
    if (lexeme_is_among(graph_token(graph, i), STREAMS) && user->cursors->len &&
        (cursor_is_templated(g_array_index(user->cursors, CXCursor, 0)) ||
         lexeme_is_among(graph_token(graph, i), " ostream_iterator istream_iterator ")))
      bring(user, piece);
  }
}

static void follow_words(source_graph *graph, source_piece *piece, unsigned skipped) {
  unsigned start = graph_token(graph, piece->first)->start + skipped;
  g_autofree char *text =
      g_strndup(graph->text + start, graph_token(graph, piece->end - 1)->end - start);
  for (char *at = text; (at = strchr(at, '\\')) && at[1];)
    at[0] = at[1] = ' ';
  g_autoptr(GArray) words = lexer_split(g_strdelimit(text, "\"'.#$", ' '));
  for (guint i = 0; i < words->len; i++) {
    GQuark word = g_array_index(words, lexeme, i).word;
    if (word && (skipped || g_hash_table_contains(graph->by_name, GUINT_TO_POINTER(word))))
      graph_list(graph->followers, word, piece);
  }
}

/* For a declaration that libclang has made nothing of, any word may be the name if it stands where
 * a declarator's does. */
static void follow_declarators(source_graph *graph, source_piece *piece) {
  for (unsigned i = piece->first; i < piece->end; i++) {
    const lexeme *at = graph_token(graph, i);
    if (at->word && strchr("(;,=[<{)", at[1].kind) &&
        !lexeme_is_among(at, " __attribute__ template asm __asm__ decltype const noexcept "))
      graph_list(graph->followers, at->word, piece);
    if (at->kind != '(' || at[1].kind != '*')
      i = MAX(i, at->partner);
  }
}

static bool is_cplusplus_header(const source_graph *graph, const source_piece *piece) {
  const lexeme *line = graph_token(graph, piece->first);
  g_autofree char *text = g_strndup(graph->text + line->start, line->end - line->start);
  return piece_is_directive(graph, piece, "#include") && !strchr(text, '.') &&
         !g_regex_match_simple("\\A#include <c(std\\w+|math|string|assert|ctype|errno|float|limits|"
                               "time|inttypes|setjmp|signal)>",
                               text, G_REGEX_RAW, 0);
}

/* A header needs the macros before it. The C++ library's headers declare much that others define,
 * so they stay or go together. */
static void link_include(const source_graph *graph, source_piece *piece) {
  bool is_cplusplus = is_cplusplus_header(graph, piece);
  POINTERS_EACH (source_piece, graph->pieces, other) {
    const char *text = graph->text + graph_token(graph, other->first)->start;
    if (other->kind == PIECE_DIRECTIVE &&
        ((other->first < piece->first &&
          (g_str_has_prefix(text, "#define") || g_str_has_prefix(text, "#undef _") ||
           g_str_has_prefix(text, "#undef NDEBUG"))) ||
         (is_cplusplus && is_cplusplus_header(graph, other))))
      bring(piece, other);
  }
}

static void link_directive(source_graph *graph, source_piece *piece) {
  static const char *const about_names[] = {"#undef", "#pragma weak", "#pragma redefine_extname",
                                            "#pragma omp threadprivate"};
  for (size_t i = 0; i < G_N_ELEMENTS(about_names); i++)
    if (piece_is_directive(graph, piece, about_names[i])) {
      follow_words(graph, piece, (unsigned)strlen(about_names[i]));
      return;
    }
  if (piece_is_directive(graph, piece, "#include"))
    link_include(graph, piece);
  else if (!piece_is_directive(graph, piece, "#define"))
    bring(piece_is_member(piece) ? piece->parent : graph->pieces->pdata[0], piece);
}

/* It stays if any part of its namespace does, or the header that has that. */
static void link_using_directive(const source_graph *graph, source_piece *piece) {
  GQuark name = graph_token(graph, piece->end - 2)->word;
  POINTERS_EACH (source_piece, graph->pieces, other) {
    bool opens = false;
    for (const lexeme *at = graph_token(graph, other->first);
         other->parent && other->kind == PIECE_SCOPE && at->kind != '{'; at++)
      opens |= at->word == name;
    if (opens || (piece_head_has(graph, piece, " std __gnu_cxx ") &&
                  piece_is_directive(graph, other, "#include")))
      bring(other, piece);
  }
}

bool companion_is_assembly(const source_graph *graph, const source_piece *piece) {
  return piece->kind == PIECE_DECLARATION &&
         lexeme_is_among(graph_token(graph, piece->first), " asm __asm __asm__ ");
}

static void link_declaration(source_graph *graph, source_piece *piece) {
  const lexeme *first = graph_token(graph, piece->first);
  CXCursor cursor =
      piece->cursors->len ? g_array_index(piece->cursors, CXCursor, 0) : clang_getNullCursor();
  bool is_specialization = lexeme_is(first, "template") && cursor_is_class(cursor) &&
                           !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
  if (companion_is_assembly(graph, piece))
    follow_words(graph, piece, 0);
  else if (!piece->cursors->len)
    follow_declarators(graph, piece);
  else if (cursor.kind == CXCursor_UsingDirective)
    link_using_directive(graph, piece);
  else if (cursor.kind == CXCursor_UsingDeclaration && first[piece->end - piece->first - 2].word)
    graph_list(graph->followers, graph_token(graph, piece->end - 2)->word, piece);
  else if (graph->cplusplus && is_protocol(graph, cursor) && piece_head_has(graph, piece, STREAMS))
    follow_printing_templates(graph, piece);
  else if (is_specialization || (graph->cplusplus && is_protocol(graph, cursor) &&
                                 !cursor_is_class(clang_getCursorSemanticParent(cursor))))
    follow_classes(graph, piece);
}

void companions_find(source_graph *graph) {
  POINTERS_EACH (source_piece, graph->pieces, piece) {
    if (piece->kind == PIECE_DIRECTIVE)
      link_directive(graph, piece);
    else if (piece_is_member(piece) && !is_optional_member(graph, piece))
      bring_member(graph, piece);
    else if (piece->kind == PIECE_DECLARATION && !piece_is_member(piece))
      link_declaration(graph, piece);
  }
}
