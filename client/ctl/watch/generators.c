#include "client/ctl/watch/generators.h"

#include "client/ctl/tree/backdate.h"
#include "client/ctl/watch/run_list.h"
#include "client/ctl/watch/unplanned.h"
#include "client/shared/inputs.h"

enum { MAX_LIKELY_OUTPUTS = 8, NAMED_OUTPUTS = 3 };

typedef struct generated_file {
  char *path;
  int64_t modified_ns;
} generated_file;

static void generated_clear(void *self) { g_free(((generated_file *)self)->path); }

static int compare_times(const void *a, const void *b) {
  int64_t first = ((const generated_file *)a)->modified_ns;
  int64_t second = ((const generated_file *)b)->modified_ns;
  return (first > second) - (first < second);
}

/* Returns the compiles' inputs that the census wrote, the oldest first. */
static GArray *list_generated(const work_tree *tree) {
  GArray *found = g_array_new(FALSE, FALSE, sizeof(generated_file));
  g_array_set_clear_func(found, generated_clear);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  JOBS_EACH (tree->jobs, next) {
    AUTO_MESSAGE Tree__Inputs *inputs = inputs_load(tree->folder, next->key);
    for (size_t i = 0; inputs && i < inputs->n_paths; i++) {
      char *path = bytes_to_text(inputs->paths[i]);
      Tree__Stamp stamp;
      if (g_hash_table_add(seen, path) && file_stamp(path, &stamp) &&
          stamp.modified_ns >= tree->state->census_began_ns)
        g_array_append_vals(found, &(generated_file){path_absolute(path), stamp.modified_ns}, 1);
    }
  }
  g_array_sort(found, compare_times);
  return found;
}

static Tree__Generator *find(const Tree__State *state, const char *path) {
  for (size_t i = 0; i < state->n_generators; i++)
    if (bytes_equal(state->generators[i]->path, bytes_of(path)))
      return state->generators[i];
  return NULL;
}

static Tree__Generator *find_or_add(Tree__State *state, const char *path) {
  Tree__Generator *known = find(state, path);
  if (known)
    return known;
  Tree__Generator *added = message_new(&tree__generator__descriptor);
  added->path = bytes_copy(bytes_of(path));
  MESSAGE_APPEND(state, generators, added);
  return added;
}

/* Nothing shows what a generator wrote, so the first sources to appear after it started are taken
 * for its outputs. They serve only to make a message more helpful. */
static void add_likely_outputs(Tree__Generator *tool, const GArray *sources, int64_t ran_ns) {
  for (guint i = 0; i < sources->len && tool->n_likely_outputs < MAX_LIKELY_OUTPUTS; i++) {
    const generated_file *next = &g_array_index(sources, generated_file, i);
    if (next->modified_ns >= ran_ns)
      MESSAGE_APPEND(tool, likely_outputs, bytes_copy(bytes_of(next->path)));
  }
}

static void find_generators(work_tree *tree, GHashTable *programs) {
  g_autoptr(GArray) sources = NULL;
  JOBS_EACH (tree->jobs, writer) {
    const program_runs *runs = g_hash_table_lookup(programs, writer->output);
    if (!runs || !writer->current || job_is_probe(writer))
      continue;
    Tree__Generator *tool = find_or_add(tree->state, writer->output);
    tool->census_runs = MAX(tool->census_runs, runs->count);
    if (!sources)
      sources = list_generated(tree);
    if (!tool->n_likely_outputs)
      add_likely_outputs(tool, sources, runs->first_ns);
  }
}

void generators_count(work_tree *tree, GHashTable *programs, bool census) {
  if (census)
    find_generators(tree, programs);
  for (size_t i = 0; i < tree->state->n_generators; i++) {
    Tree__Generator *tool = tree->state->generators[i];
    g_autofree char *path = bytes_to_text(tool->path);
    const build_job *writer = jobs_find_writer(tree->jobs, path);
    const program_runs *runs = g_hash_table_lookup(programs, path);
    if (writer && writer->current &&
        !digest_equal(writer->content, digest_from_bytes(tool->digest))) {
      g_free(tool->digest.data);
      tool->digest = bytes_copy(digest_to_bytes(&writer->content));
      tool->runs = 0;
    }
    tool->runs = MIN(tool->census_runs, tool->runs + (runs ? runs->count : 0));
  }
}

/* Returns an array of the generators in which the jobs' outputs end up. Returns NULL if one ends up
 * anywhere else, or if any of it is not what an ordinary build gives. */
static GPtrArray *find_destinations(const work_tree *tree, const GPtrArray *jobs) {
  g_autoptr(GPtrArray) all = backdate_add_holders(tree, jobs);
  g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < all->len; i++)
    JOB_OBJECTS_EACH (all->pdata[i], object)
      g_hash_table_add(held, object->owner);
  g_autoptr(GPtrArray) tools = g_ptr_array_new();
  for (guint i = 0; i < all->len; i++) {
    const build_job *job = all->pdata[i];
    Tree__Generator *tool = find(tree->state, job->output);
    if (!job_succeeded(job) || job_is_tainted(job) || (!tool && !g_hash_table_contains(held, job)))
      return NULL;
    if (tool)
      g_ptr_array_add(tools, tool);
  }
  return g_steal_pointer(&tools);
}

bool generators_mark_made_once(work_tree *tree, const GPtrArray *missed) {
  g_autoptr(GPtrArray) tools = find_destinations(tree, missed);
  bool is_news = false;
  for (guint i = 0; tools && i < tools->len; i++) {
    Tree__Generator *tool = tools->pdata[i];
    is_news |= !tool->made_once;
    tool->made_once = true;
  }
  return is_news;
}

static bool any_is_made_once(const Tree__State *state) {
  for (size_t i = 0; i < state->n_generators; i++)
    if (state->generators[i]->made_once)
      return true;
  return false;
}

bool generators_is_made_once(const work_tree *tree, const build_job *job) {
  if (!any_is_made_once(tree->state))
    return false;
  g_autoptr(GPtrArray) jobs = g_ptr_array_new();
  g_ptr_array_add(jobs, (build_job *)job);
  g_autoptr(GPtrArray) tools = find_destinations(tree, jobs);
  for (guint i = 0; tools && i < tools->len; i++)
    if (!((const Tree__Generator *)tools->pdata[i])->made_once)
      return false;
  return tools != NULL;
}

/* Returns words like ", such as table.c", or none, for g_free. */
static char *name_old_outputs(const work_tree *tree, const Tree__Generator *tool,
                              const char *path) {
  GString *words = g_string_new(NULL);
  Tree__Stamp made;
  for (size_t i = 0, named = 0; i < tool->n_likely_outputs && named < NAMED_OUTPUTS; i++) {
    g_autofree char *output = bytes_to_text(tool->likely_outputs[i]);
    g_autofree char *shown = tree_show(tree, output);
    Tree__Stamp stamp;
    if (file_stamp(path, &made) && file_stamp(output, &stamp) &&
        stamp.modified_ns < made.modified_ns)
      g_string_append_printf(words, "%s%s", named++ ? " or " : ", such as ", shown);
  }
  return g_string_free(words, FALSE);
}

void generators_report(const work_tree *tree, PB(TestNotes) *notes) {
  for (size_t i = 0; i < tree->state->n_generators; i++) {
    const Tree__Generator *tool = tree->state->generators[i];
    g_autofree char *path = bytes_to_text(tool->path);
    if (tool->made_once)
      unplanned_note(tree, notes, path,
                     "the build makes it only after cleaning, so it keeps the census's code. Have "
                     "the build command clean first, as in 'make clean && make'");
    if (tool->runs >= tool->census_runs)
      continue;
    g_autofree char *outputs = name_old_outputs(tree, tool, path);
    g_autofree char *why =
        g_strdup_printf("the build ran it in the census, and has since linked it anew "
                        "without making again all that it generated%s. List it as their "
                        "prerequisite, or have the build command remove them first",
                        outputs);
    unplanned_note(tree, notes, path, why);
  }
}
