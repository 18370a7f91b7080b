#include "client/reduce/interest/interest.h"

#include <sys/stat.h>

#include "client/reduce/interest/finish.h"
#include "client/reduce/interest/layout.h"
#include "client/reduce/interest/memo.h"
#include "client/reduce/interest/settle.h"
#include "client/reduce/interest/shortcuts.h"
#include "client/reduce/interest/verdict.h"
#include "client/shared/install.h"

struct interest_test {
  workbench bench;
  /* NULL until a candidate has been taken. */
  settlement *settled;

  /* For a reducer: the folder that its tries share, the recipe with shortcuts if those work here,
   * and its program. */
  const char *memo;
  interest_recipe *quick;
  const char *program;
};

interest_test *interest_new(const reduce_subject *subject, GError **error) {
  g_autoptr(interest_test) self = g_new0(interest_test, 1);
  self->memo = draft_scratch(subject->draft, "-memo");
  return workbench_init(&self->bench, subject, error) ? g_steal_pointer(&self) : NULL;
}

void interest_free(interest_test *self) {
  if (!self)
    return;
  recipe_free(self->quick);
  settlement_free(self->settled);
  workbench_clear(&self->bench);
  g_free(self);
}

bool interest_accept(interest_test *self, const char *candidate, GError **error) {
  if (self->settled)
    return workbench_put(&self->bench, candidate, error) &&
           verdict_reach(self->settled->recipe, self->bench.folder, error);
  self->settled = settle_on(&self->bench, candidate, error);
  return self->settled;
}

/* The shortcuts stay only if the candidate is still of interest with them. */
static interest_recipe *quick_recipe(const interest_test *self, const char *candidate) {
  g_autoptr(interest_recipe) quick = recipe_copy(self->settled->recipe);
  shortcuts_link_directly(quick, self->bench.folder);
  shortcuts_precompile(quick, candidate, self->memo);
  g_autoptr(interest_recipe) tried = recipe_copy(quick);
  shortcuts_use_precompiled(tried, candidate, self->memo);
  if (workbench_put(&self->bench, candidate, NULL) &&
      verdict_reach(tried, self->bench.folder, NULL))
    return g_steal_pointer(&quick);
  folder_remove(self->memo);
  g_mkdir_with_parents(self->memo, S_IRWXU);
  return NULL;
}

/* C-Vise gives its test no arguments, so a script names the recipe. */
static bool write_program(interest_test *self, GError **error) {
  bundle_draft *draft = self->bench.draft;
  g_autofree char *reducer = install_reducer();
  g_autofree char *folder = g_path_get_dirname(reducer);
  const char *judge = draft_printf(draft, "%s/bisect-interest", folder);
  if (!g_file_test(judge, G_FILE_TEST_IS_EXECUTABLE))
    return error_set(error, "%s is missing; build or install bisectd again", judge);
  const char *recipe = draft_scratch(draft, ".recipe");
  const char *script = draft_printf(draft, "#!/bin/sh\nexec %s %s %s\n", draft_quote(draft, judge),
                                    draft_quote(draft, recipe), draft_quote(draft, self->memo));
  const char *path = draft_scratch(draft, ".sh");
  if (!recipe_save(self->quick ?: self->settled->recipe, recipe, error) ||
      !g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, S_IRWXU, error))
    return false;
  self->program = path;
  return true;
}

const char *interest_program(interest_test *self, const char *candidate, GError **error) {
  if (self->program) {
    if (self->quick)
      shortcuts_precompile(self->quick, candidate, self->memo);
    return self->program;
  }
  g_mkdir_with_parents(self->memo, S_IRWXU);
  recipe_free(self->quick);
  self->quick = quick_recipe(self, candidate);
  memo_record(self->memo, candidate, true);
  return write_program(self, error) ? self->program : NULL;
}

const char *interest_file_name(const interest_test *self) { return self->bench.file_name; }

bool interest_has_taken(const interest_test *self, const char *text) {
  return memo_look_up(self->memo, text) == MEMO_TAKEN;
}

uint64_t interest_tries(const interest_test *self) { return memo_count(self->memo); }

char *interest_format(const interest_test *self, const char *text) {
  return layout_format(&self->bench, text);
}

reduction *interest_finish(interest_test *self, const char *candidate, GError **error) {
  return finish_candidate(self->settled, candidate, error);
}
