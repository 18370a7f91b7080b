#include "client/wrapper/by_function.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/compiler/baseline.h"
#include "client/split/both_ways.h"
#include "client/split/listed_groups.h"
#include "client/split/mixed_object.h"
#include "client/wrapper/held.h"

typedef struct split_commands {
  const tool_call *call;
  GPtrArray *of_side[N_SIDES];
} split_commands;

/* A both_ways_run_fn. */
static bool run_side(split_side side, const char *const *added, void *data) {
  const split_commands *commands = data;
  g_autoptr(GPtrArray) arguments = arguments_copy((char **)commands->of_side[side]->pdata);
  g_ptr_array_extend_and_steal(arguments, arguments_copy((char **)added));
  return held_run_silently(commands->call, arguments) == 0;
}

static pairing *compile_sides(const tool_call *self, const command *compile, const char *folder,
                              GError **error) {
  g_autoptr(GPtrArray) own = command_select(compile, ROLE_FLAG | ROLE_SOURCE);
  if (baseline_compiles_fortran(compile))
    baseline_divert_modules(own, folder);
  g_autoptr(GPtrArray) baseline = held_arguments(self, own);
  g_free(own->pdata[0]);
  own->pdata[0] = path_absolute(self->program);
  split_commands commands = {self, {[SIDE_OWN] = own, [SIDE_BASELINE] = baseline}};
  return both_ways_compile(folder, run_side, &commands, error);
}

static bool write_mix(const pairing *pairs, listed_job job, group_choice chosen, const char *output,
                      GError **error) {
  g_autoptr(grouping) groups = grouping_new(pairs, error);
  if (!groups)
    return false;
  size_t count = grouping_count(groups);
  if (chosen.own > count || !listed_groups_agree(job, groups))
    return error_set(error, "Its functions are not those that were listed.");
  g_autofree split_side *sides = g_new(split_side, count);
  for (size_t i = 0; i < count; i++)
    sides[i] = i < chosen.own && i + 1 != chosen.held ? SIDE_OWN : SIDE_BASELINE;
  g_autofree bool *taken = grouping_choose(groups, sides);
  return mixed_object_write(pairs, taken, output, error);
}

int by_function_mix(const tool_call *self, const command *compile, const char *key,
                    group_choice chosen) {
  g_autofree char *folder = g_strdup_printf("%s/scratch/%d.split", self->folder, (int)getpid());
  g_mkdir_with_parents(folder, 0700);
  g_autoptr(GError) error = NULL;
  g_autoptr(pairing) pairs = compile_sides(self, compile, folder, &error);
  folder_remove(folder);
  listed_job job = {self->folder, self->current.trial->began_ns, key};
  if (pairs && write_mix(pairs, job, chosen, compile->output, &error))
    return 0;
  fprintf(stderr, "bisect-wrapper: cannot mix %s by function. %s\n", compile->source,
          error->message);
  unlink(compile->output);
  return W_EXITCODE(1, 0);
}
