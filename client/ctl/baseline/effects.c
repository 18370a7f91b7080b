#include "client/ctl/baseline/effects.h"

/* Functions of the C library and the compiler that change nothing which another call would see.
 * Those that end the program or throw count too, since they do so in either order. */
static const char harmless_in_c[] =
    "^(\\.|__builtin_(?!va_arg|mem[cms][poe]|str(n?cpy|n?cat)|[a-z]*printf|f?put|fwrite)|__cxa_|"
    "_Unwind_|__assert|__ctype_|__errno_location$|__stack_chk|__(mul|div)[sdxt]c3$|__clang_call|"
    "__dynamic_cast$|_Z(n[wa]|d[la])|operator (new|delete)|_gfortran_(runtime|os)_error)|"
    "^(__builtin_)?(abort|_?exit|[mc]alloc|l{0,2}abs|ato(i|l|ll|f)|strto(d|f|ld|u?ll?)|getenv|"
    "str(n?len|n?(case)?cmp|r?chr|str|c?spn|pbrk|coll|n?dup|error)|mem(cmp|r?chr)|wcslen|"
    "(isw?|tow?)(alnum|alpha|ascii|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)|"
    "(hton|ntoh)[sl]|get(e?[ug]|p)id|"
    "c?(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|"
    "f?abs|floor|ceil|trunc|l{0,2}(round|rint)|nearbyint|f(mod|min|max|ma|dim)|remainder|ldexp|"
    "scalbn|copysign|nextafter|arg|real|imag)[fl]?)$";
/* The C++ library changes much on the way, in objects that it has only just made. */
static const char in_cplusplus_library[] = "^_ZN?K?(S[tabsiod]|9__gnu_cxx)";
/* Its calls, streams and ways to fill or empty a container. */
static const char changing_in_cplusplus[] =
    "clI|clE|rsI|rsE|ppE|mmE|[0-9](get|getline|read|ignore|s(bump|next)c|pop\\w*?|push\\w*?|insert|"
    "emplace\\w*?|erase|release|exchange|fetch_\\w+?)[IE](?<!St3getI)";
static const char const_method[] = "^_ZNK";

typedef struct function_effects {
  /* Sets of the names of variables that outlive the call. */
  GHashTable *reads, *writes;
  /* The set of the members that it writes through pointers. */
  GHashTable *members;
  /* It does so through a pointer. */
  bool reads_memory, writes_memory;
  /* It runs code that is not known. */
  bool is_open;
} function_effects;

struct effect_table {
  /* From a name to an array of the functions that have it. */
  GHashTable *definitions;
  /* From a name to its function_effects. */
  GHashTable *known;
  GRegex *harmless, *in_library, *changing, *const_method;
};

static void free_effects(void *item) {
  function_effects *effects = item;
  g_hash_table_unref(effects->reads);
  g_hash_table_unref(effects->writes);
  g_hash_table_unref(effects->members);
  g_free(effects);
}

effect_table *effects_new(const evaluation *code) {
  effect_table *self = g_new(effect_table, 1);
  *self = (effect_table){
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_effects),
      g_regex_new(harmless_in_c, G_REGEX_RAW, 0, NULL),
      g_regex_new(in_cplusplus_library, G_REGEX_RAW, 0, NULL),
      g_regex_new(changing_in_cplusplus, G_REGEX_RAW, 0, NULL),
      g_regex_new(const_method, G_REGEX_RAW, 0, NULL)};
  for (guint i = 0; i < code->functions->len; i++) {
    evaluated_function *function = code->functions->pdata[i];
    if (!g_hash_table_contains(self->definitions, function->name))
      g_hash_table_insert(self->definitions, (char *)function->name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(self->definitions, function->name), function);
  }
  return self;
}

void effects_free(effect_table *self) {
  g_hash_table_unref(self->definitions);
  g_hash_table_unref(self->known);
  g_regex_unref(self->harmless);
  g_regex_unref(self->in_library);
  g_regex_unref(self->changing);
  g_regex_unref(self->const_method);
  g_free(self);
}

/* ---- One function ---- */

static bool matches(const GRegex *pattern, const char *name) {
  return g_regex_match(pattern, name, 0, NULL);
}

static bool only_reads(const effect_table *self, const char *symbol) {
  return matches(self->harmless, symbol) ||
         (matches(self->in_library, symbol) && !matches(self->changing, symbol));
}

/* `callees` gets the names that it calls. */
static void add_operations(function_effects *sum, const evaluated_function *function,
                           GPtrArray *callees) {
  for (guint i = 0; i < function->operations->len; i++) {
    const evaluation_operation *step =
        &g_array_index(function->operations, evaluation_operation, i);
    bool writes = step->kind == OPERATION_WRITE;
    if (writes && step->member)
      g_hash_table_add(sum->members, (char *)step->member);
    if (step->kind == OPERATION_CALL)
      g_ptr_array_add(callees, (char *)(step->name ?: ""));
    else if ((!writes && step->kind != OPERATION_READ) || step->is_local)
      continue;
    else if (step->name)
      g_hash_table_add(writes ? sum->writes : sum->reads, (char *)step->name);
    else
      *(writes ? &sum->writes_memory : &sum->reads_memory) = true;
  }
}

static void add_callee(const effect_table *self, function_effects *sum, const char *name,
                       GPtrArray *callees) {
  const GPtrArray *functions = g_hash_table_lookup(self->definitions, name);
  if (only_reads(self, name) || (!functions && matches(self->const_method, name)))
    sum->reads_memory = true;
  else if (!functions)
    sum->is_open = true;
  else
    for (guint i = 0; i < functions->len; i++) {
      const evaluated_function *function = functions->pdata[i];
      if (only_reads(self, function->symbol))
        sum->reads_memory = true;
      else
        add_operations(sum, function, callees);
    }
}

static const function_effects *effects_of(effect_table *self, const char *function) {
  const char *name = function ?: "";
  function_effects *sum = g_hash_table_lookup(self->known, name);
  if (sum)
    return sum;
  sum = g_new(function_effects, 1);
  *sum = (function_effects){.reads = g_hash_table_new(g_str_hash, g_str_equal),
                            .writes = g_hash_table_new(g_str_hash, g_str_equal),
                            .members = g_hash_table_new(g_str_hash, g_str_equal)};
  g_hash_table_insert(self->known, (char *)name, sum);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) callees = g_ptr_array_new();
  g_ptr_array_add(callees, (char *)name);
  for (guint i = 0; i < callees->len; i++)
    if (g_hash_table_add(seen, callees->pdata[i]))
      add_callee(self, sum, callees->pdata[i], callees);
  return sum;
}

/* ---- Conflicts ---- */

static bool uses(const function_effects *effects, const char *variable) {
  return g_hash_table_contains(effects->reads, variable) ||
         g_hash_table_contains(effects->writes, variable);
}

static order_conflict disturbs(const function_effects *writer, const function_effects *other) {
  GHashTableIter each;
  void *variable;
  for (g_hash_table_iter_init(&each, writer->writes);
       g_hash_table_iter_next(&each, &variable, NULL);)
    if (uses(other, variable))
      return CONFLICT_CERTAIN;
  bool may_write_anything = writer->is_open || writer->writes_memory;
  bool may_use_anything = other->is_open || other->reads_memory || other->writes_memory;
  return may_write_anything && may_use_anything ? CONFLICT_POSSIBLE : CONFLICT_NONE;
}

order_conflict effects_between_calls(effect_table *self, const char *first, const char *second) {
  const function_effects *a = effects_of(self, first), *b = effects_of(self, second);
  /* Such as strlen(s) beside another file's getter, which is by far the commoner case. */
  bool changes_nothing_seen = !a->writes_memory && !b->writes_memory && a->is_open != b->is_open;
  order_conflict conflict = MAX(disturbs(a, b), disturbs(b, a));
  return conflict == CONFLICT_POSSIBLE && changes_nothing_seen ? CONFLICT_NONE : conflict;
}

static bool is_given_address(const evaluation_operation *call, const char *variable) {
  g_autofree char *address = g_strconcat("&", variable, NULL);
  return g_ptr_array_find_with_equal_func(call->operands, address, g_str_equal, NULL);
}

order_conflict effects_on_read(effect_table *self, const evaluation_operation *call,
                               const evaluation_operation *read, bool is_changed) {
  const function_effects *effects = effects_of(self, call->name);
  if (!read->name)
    return g_hash_table_contains(effects->members, read->member) ? CONFLICT_POSSIBLE
                                                                 : CONFLICT_NONE;
  if (is_given_address(call, read->name) && (effects->writes_memory || effects->is_open))
    return CONFLICT_POSSIBLE;
  if (read->is_local)
    return CONFLICT_NONE;
  if (is_changed ? uses(effects, read->name) : g_hash_table_contains(effects->writes, read->name))
    return CONFLICT_CERTAIN;
  return is_changed && effects->is_open ? CONFLICT_POSSIBLE : CONFLICT_NONE;
}
