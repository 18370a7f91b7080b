/* A key is "SOURCE -> OUTPUT", relative to the work tree. Flags stay out of it, because they may
 * hold dates and absolute paths. Two builds need more than that: one that reuses a pair of names
 * for different compiles, and one whose outputs have random names. */
#include "client/job/job_key.h"

#include <fcntl.h>
#include <unistd.h>

/* The first compile of a census to use a pair of names claims them. */
static bool claimed_by_another(const tool_call *self, digest paths, digest exact) {
  g_autofree char *claim =
      g_build_filename(self->folder, "claims", digest_to_hex(paths).text, NULL);
  if (symlink(digest_to_hex(exact).text, claim) == 0)
    return false;
  g_autofree char *owner = g_file_read_link(claim, NULL);
  return owner && !g_str_equal(owner, digest_to_hex(exact).text);
}

/* A build may compile one version.c twice, with a new date in it each time. Only their order tells
 * such compiles apart. So each call counts the earlier ones of this trial, by adding a byte to a
 * file, and returns the name of the census's compile that came in the same place. */
static digest take_turn(const tool_call *self, digest paths) {
  job_plan unused;
  uint64_t users = 1;
  while (plan_file_find(&self->current, plan_file_turn_name(paths, users), &unused))
    users++;
  if (users == 1)
    return paths;
  digest name = paths;
  digest_add_text(&name, self->current.trial->trial);
  g_autofree char *count_path =
      g_build_filename(self->folder, "claims", digest_to_hex(name).text, NULL);
  int fd = file_lock(count_path, O_WRONLY);
  if (fd < 0)
    return paths;
  off_t earlier = lseek(fd, 0, SEEK_END);
  bool counted = earlier >= 0 && write(fd, "", 1) == 1;
  close(fd);
  return counted ? plan_file_turn_name(paths, (uint64_t)earlier % users) : paths;
}

/* A test or a configure script may compile other files in each run, and those have no plan. And
 * where a test runs opt or llc, their passes are what it tests and must not be skipped. In an
 * experiment no unknown file is changed, since nothing would have it compiled again afterwards. */
static bool stays_out_unless_known(const tool_call *self) {
  const Tree__Orders *trial = self->current.trial;
  if (trial->testing && self->tests_run_it_directly)
    return true;
  return !trial->census && (trial->testing || trial->experiment || getenv(ENV_CONFIGURE));
}

/* Only a census whose build failed has missed any files. Other compiles that it does not know are
 * probes, and the good compiler's answers to those would change the build's flags. */
static bool holds_unknown(const tool_call *self, bool piped) {
  return self->current.trial->links_held && self->current.trial->link_failure_may_be_bug && !piped;
}

Tree__Record *job_key_name_compile(const tool_call *self, const command *compile,
                                   const char *product, job_plan *planned) {
  bool piped = g_str_equal(compile->source, "-");
  g_autofree char *source = piped ? g_strdup("-") : path_absolute(compile->source);
  g_autofree char *output = path_absolute(compile->output);
  g_autofree char *made = path_absolute(product);
  g_autofree char *from = piped ? g_strdup("-") : path_relative(source, self->root);
  g_autofree char *to = path_relative(made, self->root);
  g_autofree char *pair = g_strconcat(from, " -> ", to, NULL);

  digest paths = digest_of(pair, strlen(pair));
  digest recipe = digest_of(from, strlen(from));
  command_digest(compile, ROLE_FLAG, &recipe);
  digest exact = {{0}};
  file_digest(source, &exact);
  digest_add(&exact, &paths, sizeof paths);
  digest_add(&exact, &recipe, sizeof recipe);

  job_plan found = {
      .key = pair, .plan = digest_from_bytes(self->current.trial->base_plan), .must_run = true};
  g_autofree char *variant = g_strdup_printf("%s #%.8s", pair, digest_to_hex(exact).text);
  bool census = self->current.trial->census;
  digest turn = take_turn(self, paths);
  bool known = plan_file_find(&self->current, exact, &found) ||
               plan_file_find(&self->current, turn, &found) ||
               (!census && plan_file_find(&self->current, recipe, &found));
  if (!known && stays_out_unless_known(self)) {
    if (!self->tests_run_it_directly)
      call_leave_out(self, compile->source, compile->output, bytes_of(""));
    call_stand_aside(self);
  }
  if (!known && census && claimed_by_another(self, paths, exact))
    found.key = variant;

  Tree__Record *record =
      call_record(self, TREE__RECORD__KIND__COMPILE, g_strdup(found.key), output);
  record->source = bytes_copy(bytes_of(source));
  record->plan_digest = bytes_copy(digest_to_bytes(&found.plan));
  record->names = message_new(&tree__names__descriptor);
  record->names->exact = bytes_copy(digest_to_bytes(&exact));
  record->names->paths = bytes_copy(digest_to_bytes(&paths));
  record->names->recipe = bytes_copy(digest_to_bytes(&recipe));
  record->in_experiment = found.in_experiment;
  record->held = known ? found.held : holds_unknown(self, piped);
  *planned = found;
  planned->key = NULL;
  return record;
}

static bool find_link(const tool_call *self, digest paths, digest recipe, job_plan *found) {
  return !self->current.trial->census && (plan_file_find(&self->current, paths, found) ||
                                          plan_file_find(&self->current, recipe, found));
}

void job_key_name_link(const tool_call *self, Tree__Record *record) {
  digest input = {{0}};
  digest recipe = {{0}};
  for (size_t i = 0; i < record->n_ingredients; i++) {
    const Tree__Ingredient *part = record->ingredients[i];
    digest_add(&input, part->digest.data, part->digest.len);
    digest_add(&recipe, part->name.data, part->name.len);
  }
  digest paths = digest_of(record->key.data, record->key.len);
  job_plan found = {.plan = digest_from_bytes(self->current.trial->base_plan)};
  if (find_link(self, paths, recipe, &found)) {
    g_free(record->key.data);
    record->key = bytes_copy(bytes_of(found.key));
  }
  record->plan_digest = bytes_copy(digest_to_bytes(&found.plan));
  record->in_experiment = found.in_experiment;
  record->input_digest = bytes_copy(digest_to_bytes(&input));
  record->names = message_new(&tree__names__descriptor);
  record->names->paths = bytes_copy(digest_to_bytes(&paths));
  record->names->recipe = bytes_copy(digest_to_bytes(&recipe));
}

bool job_key_link_must_run(const tool_call *self, const Tree__Record *record) {
  job_plan found;
  return !find_link(self, digest_from_bytes(record->names->paths),
                    digest_from_bytes(record->names->recipe), &found) ||
         found.must_run;
}
