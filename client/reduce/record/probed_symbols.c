#include "client/reduce/record/probed_symbols.h"

#include "client/reduce/record/convention.h"
#include "client/reduce/record/library.h"

uint32_t probed_symbols_index(const probed_symbols *self, const char *name) {
  unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(self->indexes, name));
  return number ? number - 1 : NO_SYMBOL;
}

/* One of C++ that has no declaration is a function, unless it is a table or a guard. */
static bool is_function(const listed_symbol *listed, CXCursor declaration) {
  if (listed->is_function || listed->is_defined)
    return listed->is_function;
  if (!clang_Cursor_isNull(declaration))
    return linker_names_is_function(declaration);
  return g_regex_match_simple("^_Z(?!T[CISTV]|G)|^__cxa_", listed->name, G_REGEX_RAW, 0);
}

static void add(probed_symbols *self, const listed_symbol *listed, bool is_optional) {
  CXCursor declaration = linker_names_find(&self->names, listed->name);
  probed_symbol symbol = {.name = listed->name,
                          .declaration = declaration,
                          .shape = {.is_defined = listed->is_defined,
                                    .is_of_system = !linker_names_is_own(declaration)},
                          .is_function = is_function(listed, declaration),
                          .is_optional = is_optional};
  long long size = declaration.kind == CXCursor_VarDecl
                       ? clang_Type_getSizeOf(clang_getCursorType(declaration))
                       : 0;
  if (!symbol.is_function && !is_optional)
    symbol.shape.size = listed->size ?: size > 0 ? (uint64_t)size : UNKNOWN_VARIABLE_BYTES;
  if (symbol.is_function && !listed->is_defined) {
    symbol.shape.effect = library_effect_of(listed->name);
    if (linker_names_is_function(declaration))
      convention_describe(declaration, &symbol.shape);
    else
      memset(symbol.shape.result_masks, WHOLE_WORD, sizeof symbol.shape.result_masks);
  }
  g_array_append_val(self->all, symbol);
  g_hash_table_insert(self->indexes, (char *)symbol.name, GUINT_TO_POINTER(self->all->len));
}

/* Nothing outside a group may refer to a local symbol in it, but the probes dissolve those of code.
 */
static bool has_usable_address(const listed_symbol *listed) {
  return !listed->is_thread_local &&
         !(listed->is_local && listed->is_in_group && listed->is_variable) &&
         !g_str_has_prefix(listed->name, "bisect_record_") &&
         !g_str_has_prefix(listed->name, "DW.ref.") &&
         (listed->is_defined || library_effect_of(listed->name) != EFFECT_NONE);
}

static void add_all(probed_symbols *self, const source_listing *listing) {
  GHashTableIter next;
  void *name, *value;
  g_hash_table_iter_init(&next, listing->symbols);
  while (g_hash_table_iter_next(&next, NULL, &value))
    if (has_usable_address(value))
      add(self, value, false);
  g_hash_table_iter_init(&next, self->names.cursors);
  while (g_hash_table_iter_next(&next, &name, &value)) {
    CXCursor declaration = *(const CXCursor *)value;
    bool is_elsewhere = linker_names_is_function(declaration)
                            ? !clang_isCursorDefinition(declaration)
                            : g_str_has_prefix(name, "_ZTV");
    if (is_elsewhere && linker_names_is_own(declaration) &&
        clang_getCursorLinkage(declaration) == CXLinkage_External &&
        g_regex_match_simple("^(?!__builtin)\\w+$", name, G_REGEX_RAW, 0) &&
        !g_hash_table_contains(listing->symbols, name))
      add(self, &(listed_symbol){.name = name}, true);
  }
}

/* Returns an array of the probed_symbol that hold a function's code. */
static GPtrArray *definitions_of(const probed_symbols *self, CXCursor function) {
  GPtrArray *found = g_ptr_array_new();
  g_autoptr(GPtrArray) names = linker_names_of(function);
  for (guint i = 0; i < names->len; i++) {
    uint32_t index = probed_symbols_index(self, names->pdata[i]);
    if (index != NO_SYMBOL && probed_symbols_at(self, index)->shape.is_defined)
      g_ptr_array_add(found, probed_symbols_at(self, index));
  }
  return found;
}

/* Returns whether any has code. One that is always inlined has none. */
static bool mark_blamed(probed_symbols *self) {
  bool has_code = false;
  for (guint i = 0; i < self->source->blamed->len; i++) {
    g_autoptr(GPtrArray) symbols =
        definitions_of(self, g_array_index(self->source->blamed, CXCursor, i));
    for (guint k = 0; k < symbols->len; k++)
      has_code = ((probed_symbol *)symbols->pdata[k])->shape.is_blamed = true;
  }
  return has_code;
}

static void mark_roots(probed_symbols *self, bool are_blamed) {
  enum { MAX_CALLERS = 12 };
  g_autoptr(GArray) roots = source_roots(self->source);
  guint limit = self->source->blamed->len ? MAX_CALLERS : MAX_ROOTS;
  for (guint i = 0; i < roots->len && self->roots->len < limit; i++) {
    CXCursor root = g_array_index(roots, CXCursor, i);
    g_autoptr(GPtrArray) symbols = definitions_of(self, root);
    if (!symbols->len)
      continue;
    g_auto(call_convention) convention = convention_of(root);
    if (convention.obstacle) {
      self->obstacle = i ? self->obstacle : convention.obstacle;
      continue;
    }
    g_array_append_val(self->roots, root);
    for (guint k = 0; k < symbols->len; k++) {
      probed_symbol *symbol = symbols->pdata[k];
      symbol->declaration = root;
      symbol->shape.root = (uint8_t)self->roots->len;
      symbol->shape.is_blamed |= are_blamed;
      convention_describe(root, &symbol->shape);
    }
  }
}

probed_symbols *probed_symbols_new(const parsed_source *source, const source_listing *listing) {
  probed_symbols *self = g_new(probed_symbols, 1);
  *self = (probed_symbols){.source = source,
                           .names = linker_names_new(source),
                           .all = g_array_new(false, false, sizeof(probed_symbol)),
                           .indexes = g_hash_table_new(g_str_hash, g_str_equal),
                           .roots = g_array_new(false, false, sizeof(CXCursor))};
  add_all(self, listing);
  mark_roots(self, !mark_blamed(self));
  return self;
}

void probed_symbols_free(probed_symbols *self) {
  g_array_unref(self->all);
  g_hash_table_unref(self->indexes);
  g_array_unref(self->roots);
  linker_names_clear(&self->names);
  g_free(self);
}
