#include "client/reduce/replay/writer.h"

#include <dlfcn.h>

#include "client/reduce/replay/declarations.h"

replay_writer *writer_new(replay_writer model) {
  replay_writer *self = g_memdup2(&model, sizeof model);
  self->definitions = g_string_new(NULL);
  self->allocations = g_ptr_array_new();
  self->statements = g_ptr_array_new();
  self->needed = cursors_new();
  self->classes = g_ptr_array_new();
  self->initializers = g_array_new(false, false, sizeof(new_initializer));
  self->subclasses = g_array_new(false, false, sizeof(made_up_class));
  self->defined = cursors_new();
  self->callbacks = g_hash_table_new(NULL, NULL);
  self->texts = g_string_chunk_new(4096);
  self->names = g_hash_table_new(g_str_hash, g_str_equal);
  return self;
}

void writer_free(replay_writer *self) {
  g_string_free(self->definitions, true);
  g_ptr_array_unref(self->allocations);
  g_ptr_array_unref(self->statements);
  g_array_unref(self->needed);
  g_ptr_array_unref(self->classes);
  g_array_unref(self->initializers);
  g_array_unref(self->subclasses);
  g_array_unref(self->defined);
  g_hash_table_unref(self->callbacks);
  g_hash_table_unref(self->names);
  g_string_chunk_free(self->texts);
  g_free(self);
}

/* ---- Texts ---- */

const char *writer_keep(replay_writer *self, char *text) {
  const char *kept = g_string_chunk_insert(self->texts, text);
  g_free(text);
  return kept;
}

const char *writer_text(replay_writer *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return writer_keep(self, text);
}

const char *writer_list(replay_writer *self, const GPtrArray *items) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < items->len; i++)
    g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)items->pdata[i]);
  return writer_keep(self, g_string_free(list, false));
}

/* ---- Names ---- */

typedef struct name_gatherer {
  GHashTable *names;
  bool cplusplus, opens_namespaces;
} name_gatherer;

static enum CXChildVisitResult reserve(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, void *data) {
  const name_gatherer *self = data;
  bool is_tag = cursor_is_class(cursor) || cursor.kind == CXCursor_EnumDecl;
  if (clang_isDeclaration(cursor.kind) && (self->cplusplus || !is_tag))
    g_hash_table_add(self->names, g_strdup(cursor_name(cursor)));
  bool is_open = cursor.kind == CXCursor_EnumDecl || cursor.kind == CXCursor_LinkageSpec ||
                 cursor.kind == CXCursor_UnexposedDecl ||
                 (cursor.kind == CXCursor_Namespace &&
                  (self->opens_namespaces || clang_Cursor_isAnonymous(cursor)));
  return is_open ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

GHashTable *writer_reserved_names(const parsed_source *source) {
  static const char *const own[] = {"main", "call", "result", "turn", "results", "raw_word",
                                    "i",    "j",    "k",      "item", "escape"};
  name_gatherer self = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        source->subject->cplusplus, strstr(source->text, "using namespace")};
  for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
    g_hash_table_add(self.names, g_strdup(own[i]));
  clang_visitChildren(clang_getTranslationUnitCursor(source->unit), reserve, &self);
  return self.names;
}

static bool is_taken(const replay_writer *self, const char *name) {
  return g_hash_table_contains(self->names, name) || g_hash_table_contains(self->reserved, name);
}

/* Members are often spelled "items_" or "m_items". */
static const char *plain_name(replay_writer *self, const char *hint) {
  hint += g_str_has_prefix(hint, "m_") ? 2 : strspn(hint, "_");
  char *name = g_strcanon(g_strdup(hint), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  bool is_keyword = g_regex_match_simple(
      "^(new|delete|class|default|template|operator|char|int|long|short|float|double|this|auto|"
      "register|signed|switch|case|namespace|union|struct|enum|const|static|inline|return)_*$",
      name, 0, 0);
  for (size_t length = strlen(name); length && name[length - 1] == '_';)
    name[--length] = '\0';
  const char *kept = writer_keep(self, name);
  return g_ascii_isalpha(*kept) && !is_keyword ? kept : "value";
}

/* A variable with the name of one of the C library's would take its place when linked. */
const char *writer_name(replay_writer *self, const char *hint) {
  const char *stem = plain_name(self, hint), *name = stem;
  unsigned number = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(self->names, stem)), 1);
  while (is_taken(self, name) || dlsym(RTLD_DEFAULT, name))
    name = writer_text(self, "%s%u", stem, ++number);
  g_hash_table_insert(self->names, (char *)name, NULL);
  g_hash_table_insert(self->names, (char *)stem, GUINT_TO_POINTER(number));
  return name;
}

const char *writer_local_name(replay_writer *self, const char *hint) {
  while (is_taken(self, hint))
    hint = writer_text(self, "%s_", hint);
  return hint;
}

const char *writer_callback_name(replay_writer *self, const scene_outcall *first) {
  if (!g_hash_table_contains(self->callbacks, first))
    g_hash_table_insert(self->callbacks, (void *)first, (char *)writer_name(self, "callback"));
  return g_hash_table_lookup(self->callbacks, first);
}

/* ---- What the slice must have ---- */

static void need_type(replay_writer *self, CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Invalid)
    return;
  need_type(self, clang_getPointeeType(type));
  need_type(self, clang_getElementType(type));
  need_type(self, clang_getResultType(type));
  for (int i = 0; i < clang_getNumArgTypes(type); i++)
    need_type(self, clang_getArgType(type, i));
  CXCursor declaration = clang_getTypeDeclaration(type);
  if (!clang_isDeclaration(declaration.kind) || declaration_is_among(self->needed, declaration))
    return;
  g_array_append_val(self->needed, declaration);
  for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++)
    need_type(self, clang_Type_getTemplateArgumentAsType(type, i));
}

const char *writer_type(replay_writer *self, const shape *form) {
  need_type(self, form->type);
  if (form->kind == SHAPE_WORD && !self->has_word) {
    g_string_prepend(self->definitions,
                     "typedef unsigned long __attribute__((may_alias)) raw_word;\n");
    self->has_word = true;
  }
  return form->spelling;
}

const char *writer_declare(replay_writer *self, const shape *form, const char *name) {
  writer_type(self, form);
  return writer_keep(self, shape_declare(form, name));
}

const char *writer_mention(replay_writer *self, CXCursor declaration) {
  cursors_add(self->needed, declaration);
  return writer_keep(self, declaration_full_name(declaration));
}

/* ---- Paths ---- */

const char *writer_step(replay_writer *self, const char *path, const char *steps) {
  if (!path || !*steps)
    return path;
  if (*path != '*')
    return writer_text(self, "%s%s", path, steps);
  if (*steps == '.' && g_ascii_isalpha(path[1]))
    return writer_text(self, "%s->%s", path + 1, steps + 1);
  return writer_text(self, "(%s)%s", path, steps);
}

const char *writer_index(replay_writer *self, const char *path, const char *index) {
  return writer_step(self, path, writer_text(self, "[%s]", index));
}

const char *writer_address_of(replay_writer *self, const char *path) {
  return *path == '*' ? path + 1 : writer_text(self, "&%s", path);
}

named_value writer_member(replay_writer *self, named_value record, const shape_member *member) {
  named_value place = {member->shape,
                       record.address + member->offset,
                       record.path,
                       member->first_bit,
                       member->bits,
                       record.is_const || member->is_const,
                       .shares_path = !*member->name};
  uint64_t offset = record.offset_in_path + member->offset;
  if (place.shares_path)
    place.offset_in_path = offset;
  else if (member->shape->is_reference && record.path)
    place.path = writer_text(self, "*(const void **)((char *)%s + %" PRIu64 ")",
                             writer_address_of(self, record.path), offset);
  else
    place.path = writer_step(self, record.path, writer_text(self, ".%s", member->name));
  return place;
}

named_value writer_element(replay_writer *self, named_value array, uint64_t index) {
  return (named_value){array.shape, array.address + index * array.shape->size,
                       writer_index(self, array.path, writer_text(self, "%" PRIu64, index)),
                       .is_const = array.is_const};
}

bool writer_is_in(const memory_image *image, named_value place) {
  uint64_t size = place.bits ? (place.first_bit + place.bits + 7) / 8 : place.shape->size;
  return image_touches(image, place.address, size);
}
