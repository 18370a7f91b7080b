#include "client/reduce/interest/interest.h"

#include <sys/stat.h>

#include "client/reduce/interest/finish.h"
#include "client/reduce/interest/settle.h"
#include "client/reduce/interest/verdict.h"
#include "client/shared/install.h"

struct interest_test {
  workbench bench;
  /* These two are NULL until a candidate has been taken. */
  settlement *settled;
  const char *program;
};

interest_test *interest_new(const reduce_subject *subject, GError **error) {
  g_autoptr(interest_test) self = g_new0(interest_test, 1);
  return workbench_init(&self->bench, subject, error) ? g_steal_pointer(&self) : NULL;
}

void interest_free(interest_test *self) {
  if (!self)
    return;
  settlement_free(self->settled);
  workbench_clear(&self->bench);
  g_free(self);
}

/* C-Vise gives its test no arguments, so a script names the recipe. */
static bool write_program(interest_test *self, const interest_recipe *recipe, GError **error) {
  bundle_draft *draft = self->bench.draft;
  g_autofree char *reducer = install_reducer();
  g_autofree char *folder = g_path_get_dirname(reducer);
  const char *judge = draft_printf(draft, "%s/bisect-interest", folder);
  const char *recipe_path = draft_scratch(draft, ".recipe");
  const char *script = draft_printf(draft, "#!/bin/sh\nexec %s %s\n", draft_quote(draft, judge),
                                    draft_quote(draft, recipe_path));
  self->program = draft_scratch(draft, ".sh");
  return recipe_save(recipe, recipe_path, error) &&
         g_file_set_contents_full(self->program, script, -1, G_FILE_SET_CONTENTS_NONE, S_IRWXU,
                                  error);
}

bool interest_accept(interest_test *self, const char *candidate, GError **error) {
  if (self->settled)
    return workbench_put(&self->bench, candidate, error) &&
           verdict_reach(self->settled->recipe, self->bench.folder, error);
  g_autoptr(settlement) settled = settle_on(&self->bench, candidate, error);
  if (!settled || !write_program(self, settled->recipe, error))
    return false;
  self->settled = g_steal_pointer(&settled);
  return true;
}

const char *interest_program(const interest_test *self) { return self->program; }

const char *interest_file_name(const interest_test *self) { return self->bench.file_name; }

reduction *interest_finish(interest_test *self, const char *candidate, GError **error) {
  return finish_candidate(self->settled, candidate, error);
}
