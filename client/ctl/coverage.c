#include "ctl/coverage.h"

#include "ctl/outputs.h"
#include "ctl/unseen.h"

enum { MAX_LEFT_OUT = 500, MAX_LEFT_TO_TEST = 50 };

/* Returns the set of jobs whose output is still there, or went into one that is. */
static GHashTable *find_survivors(const tree *home) {
  GHashTable *survivors = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  JOBS_EACH (home->table, next)
    if (outputs_inspect(home, next) != OUTPUT_GONE && g_hash_table_add(survivors, next))
      g_ptr_array_add(queue, next);
  for (guint i = 0; i < queue->len; i++) {
    const job *holder = queue->pdata[i];
    for (guint j = 0; holder->parts && j < holder->parts->len; j++) {
      job *owner = ((const version *)holder->parts->pdata[j])->owner;
      if (g_hash_table_add(survivors, owner))
        g_ptr_array_add(queue, owner);
    }
  }
  return survivors;
}

static bool is_probe(const job *next, bool built, GHashTable *survivors) {
  if (!job_succeeded(next) && next->kind != TREE__RECORD__KIND__UNSEARCHED)
    return built;
  g_autofree char *source = bytes_to_text(next->latest->source);
  return next->kind != TREE__RECORD__KIND__ACTION && !g_hash_table_contains(survivors, next) &&
         (source[0] ? source[0] != '/' || !g_file_test(source, G_FILE_TEST_EXISTS) : !next->parts);
}

GPtrArray *coverage_probes(const trial *self, bool built) {
  GPtrArray *probes = g_ptr_array_new();
  g_autoptr(GHashTable) survivors = NULL;
  JOBS_EACH (self->home->table, next) {
    if (!job_ran_in(next, self->record->id) || !record_has_pipelines(next->latest) ||
        (next->searched && !trial_is_census(self)))
      continue;
    if (!survivors)
      survivors = find_survivors(self->home);
    if (is_probe(next, built, survivors))
      g_ptr_array_add(probes, next);
  }
  return probes;
}

static bool is_silent(const job *next) {
  return next->census && record_has_pipelines(next->census) && job_succeeded(next) &&
         !next->reported && next->kind != TREE__RECORD__KIND__ACTION;
}

void coverage_exclude(trial *self, bool built) {
  Tree__State *state = self->home->state;
  g_autoptr(GPtrArray) excluded = coverage_probes(self, built);
  JOBS_EACH (self->home->table, next)
    if (is_silent(next))
      g_ptr_array_add(excluded, next);
  for (guint i = 0; i < excluded->len; i++) {
    job *next = excluded->pdata[i];
    if (!next->searched)
      continue;
    next->searched = false;
    state->excluded_jobs = g_renew(bytes, state->excluded_jobs, state->n_excluded_jobs + 1);
    state->excluded_jobs[state->n_excluded_jobs++] = bytes_copy(bytes_of(next->key));
  }
}

typedef struct listing {
  const tree *home;
  PB(Build) *build;
  GHashTable *seen;
  size_t omitted;
} listing;

static void append(PB(Build) *build, bytes what, bytes why) {
  PB(LeftOut) *entry = message_new(&bisect__v1__left_out__descriptor);
  entry->what = what;
  entry->why = bytes_copy(why);
  MESSAGE_APPEND(build, left_out, entry);
}

static void append_omitted(PB(Build) *build, size_t count) {
  if (count)
    append(build, bytes_printf("%zu more files", count), bytes_of("too many to list"));
}

static void leave_out(listing *list, bytes file, bytes why) {
  g_autofree char *path = bytes_to_text(file);
  if (!g_hash_table_add(list->seen, g_strdup_printf("%s\n%.*s", path, BYTES_ARG(why))))
    return;
  if (list->build->n_left_out < MAX_LEFT_OUT)
    append(list->build, bytes_of(tree_show(list->home, path)), why);
  else
    list->omitted++;
}

/* `explained` holds the paths and names of the outputs that ran without an adapter. */
static void leave_out_foreign(listing *list, const job *link, GHashTable *explained) {
  for (guint i = 0; i < link->foreign->len; i++) {
    const Tree__Ingredient *part = link->foreign->pdata[i];
    g_autofree char *name = bytes_to_text(part->name);
    g_autofree char *file = bytes_to_text(part->archive.len ? part->archive : part->name);
    /* rustc makes an archive in one go. */
    const job *maker = g_hash_table_lookup(list->home->table->by_output, file);
    Tree__Stamp stamp;
    if ((part->archive.len && maker && maker->searched) || g_hash_table_contains(explained, name) ||
        !file_stamp(file, &stamp))
      continue;
    const char *why = part->archive.len ? "it holds objects that this build did not compile"
                      : stamp.changed_ns < list->home->state->census_began_ns
                          ? "it was already built; clean it away to have it covered"
                          : "it did not come straight from a supported compiler";
    leave_out(list, bytes_of(file), bytes_of(why));
  }
}

void coverage_left_out(const trial *self, bool built, PB(Build) *build) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) explained = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) survivors = find_survivors(self->home);
  listing list = {self->home, build, seen, 0};
  JOBS_EACH (self->home->table, next) {
    bytes file = next->latest->source.len ? next->latest->source : bytes_of(next->output);
    if (next->kind == TREE__RECORD__KIND__UNSEARCHED) {
      g_hash_table_add(explained, next->output);
      g_hash_table_add(explained, (char *)path_name(next->output));
    }
    if (is_probe(next, built, survivors))
      continue;
    if (next->latest->why.len)
      leave_out(&list, file, next->latest->why);
    else if (is_silent(next))
      leave_out(&list, file, bytes_of("its compiler did not run the adapter"));
  }
  JOBS_EACH (self->home->table, next)
    if (next->kind == TREE__RECORD__KIND__LINK && next->foreign &&
        g_hash_table_contains(survivors, next))
      leave_out_foreign(&list, next, explained);
  append_omitted(build, list.omitted);
}

void coverage_left_to_test(const trial *self, int64_t since_ns, PB(Build) *build) {
  g_autoptr(GPtrArray) made = unseen_outputs(self->home, since_ns);
  guint listed = MIN(made->len, MAX_LEFT_TO_TEST);
  for (guint i = 0; i < listed; i++)
    append(build, bytes_of(tree_show(self->home, made->pdata[i])),
           bytes_of("only the test builds it; have --build make it to have it covered"));
  append_omitted(build, made->len - listed);
}

bool coverage_check(const trial *self, GError **error) {
  const job *unsearched = NULL;
  JOBS_EACH (self->home->table, next) {
    if (next->searched)
      return true;
    if (!unsearched && (next->latest->why.len || is_silent(next)))
      unsearched = next;
  }
  if (self->reported > 0 && !self->home->state->n_excluded_jobs)
    return true;
  if (!unsearched)
    return error_set(
        error,
        "the build compiled nothing. It may already be up to date: %s. Or its compiler "
        "is not supported, is linked statically, or runs in a server, container or "
        "sandbox that the build's environment does not reach",
        self->home->state->by_hand
            ? "clean it, and build again in a shell that has the session's env"
            : "give a --clean command that removes its objects");
  bytes why = unsearched->latest->why.len ? unsearched->latest->why
                                          : bytes_of("the compiler did not run the adapter");
  return error_set(error,
                   "the build compiled nothing that can be searched: %.*s. Build with a supported "
                   "compiler",
                   BYTES_ARG(why));
}
