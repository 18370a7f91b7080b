#include "client/ctl/tree/link_source.h"

#include "client/compiler/stock.h"
#include "client/compiler/stock_flags.h"

typedef struct link_compiles {
  /* A set of jobs. */
  GHashTable *compiles;
  /* All the code that the link optimizes comes from those. */
  bool complete;
} link_compiles;

static void link_compiles_clear(link_compiles *self) { g_hash_table_unref(self->compiles); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(link_compiles, link_compiles_clear)

static bool family_has(const PB(Pipeline) *pipeline, stock_capability capability) {
  return stock_of_pipeline(pipeline).capabilities & capability;
}

/* Where the journal does not tell link-time objects from ordinary ones, any object but the system's
 * may be one. */
static bool may_be_optimized(const Tree__Ingredient *object, const PB(Pipeline) *pipeline) {
  if (family_has(pipeline, STOCK_LINK_OBJECTS_ARE_MARKED))
    return object->bitcode;
  g_autofree char *path = bytes_to_text(object_container(object));
  return !path_is_system(path);
}

/* A link that never succeeded, or that takes another link's output, may hold any compile's. */
static link_compiles find_inputs(const work_tree *tree, const PB(Pipeline) *pipeline) {
  jobs_resolve(tree->jobs);
  const build_job *link = jobs_find(tree->jobs, pipeline_job_key(pipeline));
  link_compiles found = {g_hash_table_new(NULL, NULL), .complete = link && link->known_objects};
  bool any_compile = !found.complete;
  for (guint i = 0; link && link->known_objects && i < link->known_objects->len; i++) {
    build_job *maker = ((const output_version *)link->known_objects->pdata[i])->owner;
    if (maker->kind == TREE__RECORD__KIND__COMPILE && maker->census)
      g_hash_table_add(found.compiles, maker);
    else
      found.complete = false;
    any_compile |= maker->kind == TREE__RECORD__KIND__LINK;
  }
  for (guint i = 0; found.complete && i < link->unknown_objects->len; i++)
    found.complete = !may_be_optimized(link->unknown_objects->pdata[i], pipeline);
  JOBS_EACH (tree->jobs, next)
    if (any_compile && next->kind == TREE__RECORD__KIND__COMPILE && next->census)
      g_hash_table_add(found.compiles, next);
  return found;
}

GPtrArray *link_source_all(const work_tree *tree, const PB(Pipeline) *pipeline) {
  g_auto(link_compiles) inputs = find_inputs(tree, pipeline);
  const build_job *link = jobs_find(tree->jobs, pipeline_job_key(pipeline));
  if (!link || (link->known_objects && !inputs.complete))
    return NULL;
  GPtrArray *ordered = g_ptr_array_new();
  JOB_OBJECTS_EACH (link, object)
    if (g_hash_table_remove(inputs.compiles, object->owner))
      g_ptr_array_add(ordered, object->owner);
  JOBS_EACH (tree->jobs, next)
    if (g_hash_table_contains(inputs.compiles, next) && !job_is_probe(next))
      g_ptr_array_add(ordered, next);
  return ordered;
}

char *link_source_undo_prefix_map(const build_job *compile, const char *path) {
  for (size_t i = 0; compile->command && i < compile->command->n_arguments; i++) {
    g_autofree char *argument = bytes_to_text(compile->command->arguments[i]);
    g_autofree char *original = flags_undo_prefix_map(argument, path);
    if (original && original[0] == '/' && g_file_test(original, G_FILE_TEST_IS_REGULAR))
      return path_absolute(original);
  }
  return NULL;
}

/* Returns the absolute path of a file that the adapter has named from the work tree's root. */
static char *locate_file(const work_tree *tree, const link_compiles *inputs, bytes name) {
  g_autofree char *spelled = bytes_to_text(name);
  g_autofree char *path = g_canonicalize_filename(spelled, tree->root);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer(&path);
  GHashTableIter each;
  g_hash_table_iter_init(&each, inputs->compiles);
  for (void *compile; g_hash_table_iter_next(&each, &compile, NULL);) {
    char *original = link_source_undo_prefix_map(compile, path);
    if (original)
      return original;
  }
  return g_steal_pointer(&path);
}

char *link_source_file(const work_tree *tree, const PB(Culprit) *culprit) {
  g_auto(link_compiles) inputs = find_inputs(tree, culprit->pipeline);
  g_autofree char *path = locate_file(tree, &inputs, culprit->step->file);
  return tree_show(tree, path);
}

static bool compiles_file(const build_job *compile, const char *name, const char *folder) {
  g_autofree char *source = bytes_to_text(compile->census->source);
  g_autofree char *path = g_canonicalize_filename(name, folder);
  g_autofree char *real_source = realpath(source, NULL);
  g_autofree char *real_path = realpath(path, NULL);
  return real_source && g_strcmp0(real_source, real_path) == 0;
}

/* Debug info spells a path from the compile's folder, or from the part of it that the two
 * share. */
static bool could_spell(const build_job *compile, const char *name) {
  g_autofree char *source = bytes_to_text(compile->census->source);
  g_autofree char *original = link_source_undo_prefix_map(compile, name);
  g_autofree char *folder = compile->command ? bytes_to_text(compile->command->folder) : NULL;
  g_autofree char *ending = g_strconcat("/", name, NULL);
  return (original && compiles_file(compile, original, "/")) ||
         (folder && compiles_file(compile, name, folder)) || g_str_has_suffix(source, ending);
}

/* How well a compile fits the step, from worst to best. */
typedef enum source_match {
  MATCH_NONE,
  MATCH_IN_THE_LINK,
  MATCH_SPELLED_ALIKE,
  MATCH_SAME_FILE,
} source_match;

/* `source` is the path, from the tree's root, that the culprit gives for its source. Where the code
 * may also come from an object that this build did not compile, neither a relative name in debug
 * info nor being in the link shows anything. */
static source_match match_compile(const build_job *compile, const work_tree *tree,
                                  const PB(Culprit) *culprit, const char *source,
                                  bool inputs_are_complete) {
  if (compiles_file(compile, source, tree->root))
    return MATCH_SAME_FILE;
  g_autofree char *file = bytes_to_text(culprit->step->file);
  bool spelling_counts = family_has(culprit->pipeline, STOCK_FILE_IS_FROM_DEBUG_INFO) &&
                         (inputs_are_complete || file[0] == '/');
  if (spelling_counts && could_spell(compile, file))
    return MATCH_SPELLED_ALIKE;
  return inputs_are_complete ? MATCH_IN_THE_LINK : MATCH_NONE;
}

const build_job *link_source_compile(const work_tree *tree, const PB(Culprit) *culprit) {
  g_auto(link_compiles) inputs = find_inputs(tree, culprit->pipeline);
  bytes file = culprit->step->file;
  g_autofree char *source = file.len && family_has(culprit->pipeline, STOCK_LINK_MIXES_SOURCES)
                                ? locate_file(tree, &inputs, file)
                                : bytes_to_text(culprit->pipeline->source);
  const build_job *only_best = NULL;
  source_match best = MATCH_NONE;
  GHashTableIter each;
  g_hash_table_iter_init(&each, inputs.compiles);
  for (void *compile; g_hash_table_iter_next(&each, &compile, NULL);) {
    source_match match = match_compile(compile, tree, culprit, source, inputs.complete);
    if (match > best) {
      best = match;
      only_best = compile;
    } else if (match == best) {
      only_best = NULL;
    }
  }
  return only_best;
}
