#include "client/reduce/replay/virtuals.h"

#include "client/reduce/replay/declarations.h"

enum {
  /* An object points this far into its table. */
  TABLE_HEAD = 2 * WORD_SIZE,
  MOST_ENTRIES = 128,
};

static bool overrides(CXCursor function, CXCursor other) {
  if (function.kind == CXCursor_Destructor)
    return other.kind == CXCursor_Destructor;
  return cursor_intern(clang_getCursorDisplayName(function)) ==
             cursor_intern(clang_getCursorDisplayName(other)) &&
         clang_CXXMethod_isConst(function) == clang_CXXMethod_isConst(other);
}

static void enter(GArray *entries, CXCursor function) {
  bool is_new = true;
  for (guint i = 0; i < entries->len; i++)
    if (overrides(function, g_array_index(entries, CXCursor, i))) {
      g_array_index(entries, CXCursor, i) = function;
      is_new = false;
    }
  /* A destructor has a second entry, which also frees the object. */
  for (int i = 0; is_new && i <= (function.kind == CXCursor_Destructor); i++)
    g_array_append_val(entries, function);
}

GArray *virtuals_list(const shape *form) {
  GArray *entries = NULL;
  SHAPE_EACH_MEMBER (form, base) {
    if (!entries && base->is_base && base->shape->is_polymorphic)
      entries = virtuals_list(base->shape);
  }
  if (!entries)
    entries = cursors_new();
  g_autoptr(GArray) members = declaration_members(clang_getTypeDeclaration(form->type));
  CURSORS_EACH (members, member)
    if (clang_CXXMethod_isVirtual(*member))
      enter(entries, *member);
  return entries;
}

static uint64_t entry_of(const call_scene *scene, uint64_t table, unsigned entry) {
  return image_number(scene->inputs, table + (uint64_t)entry * WORD_SIZE, WORD_SIZE);
}

static shape *more_derived(const call_scene *scene, shape *form, CXCursor declaration) {
  shape *other = shape_of(scene->shapes, clang_getCursorType(declaration));
  return shape_find_part(other, 0, form, NULL) ? other : form;
}

/* The functions that were looked up in the table tell, if the source has no name for it. */
static shape *class_of(const call_scene *scene, shape *form, uint64_t table) {
  const GArray *tables = scene->call->virtual_tables;
  for (guint i = 0; i < tables->len; i++)
    if (g_array_index(tables, recorded_symbol, i).address + TABLE_HEAD == table)
      return more_derived(scene, form, g_array_index(tables, recorded_symbol, i).declaration);
  for (unsigned i = 0; table && i < MOST_ENTRIES; i++) {
    uint64_t address = table + (uint64_t)i * WORD_SIZE;
    /* The next class's table starts here. */
    if (i && scene_points_between(scene, address, address))
      break;
    const recorded_symbol *function = scene_symbol_at(scene, entry_of(scene, table, i));
    if (function && declaration_has_this(function->declaration))
      form = more_derived(scene, form, clang_getCursorSemanticParent(function->declaration));
  }
  return form;
}

shape *virtuals_class_at(const call_scene *scene, shape *form, uint64_t address) {
  uint64_t table = image_number(scene->inputs, address, WORD_SIZE);
  form = class_of(scene, form, table);
  g_autoptr(GArray) entries = virtuals_list(form);
  for (guint i = 0; i < entries->len; i++) {
    CXCursor function = g_array_index(entries, CXCursor, i);
    scene_learn_callee(scene, entry_of(scene, table, i), function, clang_getCursorType(function));
  }
  return form;
}

const scene_outcall *virtuals_foreign(const call_scene *scene, uint64_t table, unsigned entry) {
  return scene_foreign_outcall(scene, entry_of(scene, table, entry));
}

bool virtuals_need_subclass(const call_scene *scene, const shape *form, uint64_t table) {
  if (!form->is_polymorphic)
    return false;
  g_autoptr(GArray) entries = virtuals_list(form);
  for (guint i = 0; i < entries->len; i++)
    if (virtuals_foreign(scene, table, i))
      return true;
  return clang_CXXRecord_isAbstract(clang_getTypeDeclaration(form->type));
}
