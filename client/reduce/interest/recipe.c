#include "client/reduce/interest/recipe.h"

/* Paths and flags may be any bytes, so all text is in byte strings. */
#define CHECK_TYPE "(^ayu^aay^aay^aay^aaytttt^aay)"
#define CHECKS_TYPE "a(ayuaayaayaayaayttttaay)"

recipe_check *recipe_check_new(const char *way, recipe_expectation expectation) {
  recipe_check *self = g_new(recipe_check, 1);
  *self = (recipe_check){.way = g_strdup(way),
                         .expectation = expectation,
                         .compile = g_new0(char *, 1),
                         .link = g_new0(char *, 1),
                         .tool_variables = g_new0(char *, 1),
                         .program_variables = g_new0(char *, 1),
                         .signatures = g_new0(char *, 1)};
  return self;
}

void recipe_check_free(recipe_check *self) {
  if (!self)
    return;
  g_free(self->way);
  g_strfreev(self->compile);
  g_strfreev(self->link);
  g_strfreev(self->tool_variables);
  g_strfreev(self->program_variables);
  g_strfreev(self->signatures);
  g_free(self);
}

bool recipe_check_runs(const recipe_check *self) { return self->expectation < EXPECT_BUILD; }

void recipe_check_drop_link(recipe_check *self) {
  g_strfreev(self->link);
  self->link = g_new0(char *, 1);
}

void recipe_append(char ***words, const char *word) {
  guint length = g_strv_length(*words);
  *words = g_renew(char *, *words, length + 2);
  (*words)[length] = g_strdup(word);
  (*words)[length + 1] = NULL;
}

void recipe_remove(char **words, const char *pattern) {
  char **kept = words;
  for (char **word = words; *word; word++) {
    if (g_regex_match_simple(pattern, *word, G_REGEX_RAW, 0))
      g_free(*word);
    else
      *kept++ = *word;
  }
  *kept = NULL;
}

static void free_check(void *check) { recipe_check_free(check); }

interest_recipe *recipe_new(const char *file_name) {
  interest_recipe *self = g_new(interest_recipe, 1);
  *self = (interest_recipe){.file_name = g_strdup(file_name),
                            .checks = g_ptr_array_new_with_free_func(free_check),
                            .tolerated = g_ptr_array_new_with_free_func(g_free)};
  return self;
}

void recipe_free(interest_recipe *self) {
  if (!self)
    return;
  g_free(self->file_name);
  g_ptr_array_unref(self->checks);
  g_ptr_array_unref(self->tolerated);
  g_free(self);
}

recipe_check *recipe_failure(const interest_recipe *self) {
  for (guint i = 0; i < self->checks->len; i++) {
    recipe_check *check = self->checks->pdata[i];
    if (check->expectation == EXPECT_WRONG || check->expectation >= EXPECT_CRASH)
      return check;
  }
  return NULL;
}

static GVariant *pack(const interest_recipe *self) {
  GVariantBuilder checks;
  g_variant_builder_init(&checks, G_VARIANT_TYPE(CHECKS_TYPE));
  for (guint i = 0; i < self->checks->len; i++) {
    const recipe_check *check = self->checks->pdata[i];
    g_variant_builder_add(&checks, CHECK_TYPE, check->way, check->expectation, check->compile,
                          check->link, check->tool_variables, check->program_variables,
                          check->compile_limit_ms, check->run_limit_ms, check->promises,
                          check->endings, check->signatures);
  }
  GVariant *tolerated = g_variant_new_bytestring_array((const char *const *)self->tolerated->pdata,
                                                       self->tolerated->len);
  return g_variant_ref_sink(
      g_variant_new("(^ay@aay" CHECKS_TYPE ")", self->file_name, tolerated, &checks));
}

bool recipe_save(const interest_recipe *self, const char *path, GError **error) {
  g_autoptr(GVariant) whole = pack(self);
  return file_publish(path, g_variant_get_data(whole), g_variant_get_size(whole), error);
}

static recipe_check *read_check(GVariantIter *checks) {
  recipe_check check;
  if (!g_variant_iter_next(checks, CHECK_TYPE, &check.way, &check.expectation, &check.compile,
                           &check.link, &check.tool_variables, &check.program_variables,
                           &check.compile_limit_ms, &check.run_limit_ms, &check.promises,
                           &check.endings, &check.signatures))
    return NULL;
  return g_memdup2(&check, sizeof check);
}

static interest_recipe *unpack(GVariant *whole) {
  g_autofree char *file_name = NULL;
  g_auto(GStrv) tolerated = NULL;
  g_autoptr(GVariantIter) checks = NULL;
  g_variant_get(whole, "(^ay^aay" CHECKS_TYPE ")", &file_name, &tolerated, &checks);
  interest_recipe *self = recipe_new(file_name);
  for (char **name = tolerated; *name; name++)
    g_ptr_array_add(self->tolerated, g_strdup(*name));
  for (recipe_check *check; (check = read_check(checks));)
    g_ptr_array_add(self->checks, check);
  return self;
}

interest_recipe *recipe_copy(const interest_recipe *self) {
  g_autoptr(GVariant) whole = pack(self);
  return unpack(whole);
}

interest_recipe *recipe_load(const char *path, GError **error) {
  g_autoptr(GBytes) content = file_map(path) ?: g_bytes_new(NULL, 0);
  g_autoptr(GVariant) whole = g_variant_ref_sink(
      g_variant_new_from_bytes(G_VARIANT_TYPE("(ayaay" CHECKS_TYPE ")"), content, FALSE));
  g_autoptr(interest_recipe) self = unpack(whole);
  if (self->checks->len)
    return g_steal_pointer(&self);
  error_set(error, "cannot read a recipe from %s", path);
  return NULL;
}
