#include "client/ctl/result/culprit_text.h"

#include <libiberty/demangle.h>

#include "client/compiler/stock.h"
#include "client/compiler/stock_flags.h"
#include "client/ctl/result/prose.h"
#include "client/ctl/result/stock_claim.h"
#include "client/ctl/tree/link_source.h"
#include "client/ctl/trial/rerun.h"
#include "client/shared/command.h"

const char *culprit_unit(PB(Unit) unit) {
  static const char *const names[] = {NULL,   "module", "scc",   "function",
                                      "loop", "region", "block", "machine-function"};
  return (size_t)unit < G_N_ELEMENTS(names) ? names[unit] : NULL;
}

const char *culprit_kind(const PB(Culprit) *culprit) {
  switch (culprit->kind) {
  case PB_(CULPRIT__KIND__KIND_CRASH):
    return "crash";
  case PB_(CULPRIT__KIND__KIND_HANG):
    return "hang";
  default:
    return "wrong-code";
  }
}

bool culprit_is_wrong_code(const PB(Culprit) *culprit) {
  return culprit->kind == PB_(CULPRIT__KIND__KIND_WRONG_CODE);
}

bool culprit_is_whole_file(const PB(Culprit) *culprit) {
  return pipeline_way(culprit->pipeline) == WAY(FILE) && !culprit->difference;
}

bool culprit_is_links(const PB(Culprit) *culprit) {
  return culprit->difference && culprit->pipeline->stage == PB_(STAGE__STAGE_LINK) &&
         !culprit->pipeline->key.len;
}

const PB(Difference__Group) *culprit_group(const PB(Culprit) *culprit) {
  const PB(Difference) *difference = culprit->difference;
  return difference && culprit->group && culprit->group <= difference->n_groups
             ? difference->groups[culprit->group - 1]
             : NULL;
}

bool culprit_needs_rest_held(const PB(Culprit) *culprit) {
  return culprit->rest_held && culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES);
}

bytes culprit_pipeline_name(const PB(Pipeline) *pipeline) {
  return pipeline->source.len ? pipeline->source : pipeline->key;
}

const char *culprit_failure_verb(const PB(Culprit) *culprit) {
  return culprit->kind == PB_(CULPRIT__KIND__KIND_HANG) ? "hangs" : "crashes";
}

static bool only_the_step_names_its_source(const PB(Culprit) *culprit) {
  return culprit->pipeline->stage == PB_(STAGE__STAGE_LINK) && culprit->step->file.len &&
         (stock_of_pipeline(culprit->pipeline).capabilities & STOCK_LINK_MIXES_SOURCES);
}

char *culprit_source(const PB(Culprit) *culprit, const work_tree *tree) {
  return only_the_step_names_its_source(culprit) ? culprit_file(culprit, tree)
                                                 : bytes_to_text(culprit->pipeline->source);
}

char *culprit_place(const PB(Culprit) *culprit, const work_tree *tree) {
  g_autofree char *source = culprit_source(culprit, tree);
  return *source ? g_steal_pointer(&source) : bytes_to_text(culprit->pipeline->key);
}

static const build_job *find_job(const PB(Pipeline) *pipeline, const work_tree *tree) {
  return tree ? jobs_find(tree->jobs, pipeline_job_key(pipeline)) : NULL;
}

/* Debug info spells a path from the compile's folder, or from the part of it that the two share. */
char *culprit_file(const PB(Culprit) *culprit, const work_tree *tree) {
  if (tree && only_the_step_names_its_source(culprit))
    return link_source_file(tree, culprit);
  char *spelled = bytes_to_text(culprit->step->file);
  const build_job *compile = find_job(culprit->pipeline, tree);
  if (!*spelled || !compile || !compile->command)
    return spelled;
  g_autofree char *folder = bytes_to_text(compile->command->folder);
  for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
    *end = '\0';
    g_autofree char *path = g_canonicalize_filename(spelled, *folder ? folder : "/");
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
      g_free(spelled);
      return tree_show(tree, path);
    }
  }
  return spelled;
}

char *culprit_demangle(bytes symbol) {
  if (!symbol.len)
    return NULL;
  g_autofree char *text = bytes_to_text(symbol);
  char *demangled = cplus_demangle(text, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
  return demangled ? demangled : g_steal_pointer(&text);
}

char *culprit_title(const PB(StepId) *id) {
  if (id->unit == PB_(UNIT__UNIT_MODULE) && bytes_equal(id->pass, bytes_of(WHOLE_FILE_PASS)))
    return g_strdup("the optimization of a whole file");
  static const char *const places[] = {"",
                                       "the module ",
                                       "the call graph SCC of ",
                                       "function ",
                                       "a loop in ",
                                       "a region in ",
                                       "a block in ",
                                       "machine function "};
  g_autofree char *function = culprit_demangle(id->symbol);
  const char *place = (size_t)id->unit < G_N_ELEMENTS(places) ? places[id->unit] : "";
  if (!function)
    return g_strdup_printf("%.*s%s", BYTES_ARG(id->pass),
                           id->unit == PB_(UNIT__UNIT_MODULE) ? " on the whole module" : "");
  return g_strdup_printf("%.*s on %s%s", BYTES_ARG(id->pass), place, function);
}

char *culprit_heading(const PB(Culprit) *culprit) {
  if (!culprit->difference)
    return culprit_title(culprit->step->id);
  if (culprit_is_links(culprit))
    return g_strdup("the link or the runtime library");
  g_autofree char *function = culprit_demangle(culprit->step->id->symbol);
  return function ? g_strdup_printf("the compile of function %s", function)
                  : g_strdup("the compile of a file");
}

char *culprit_prose(const PB(Culprit) *culprit, const work_tree *tree) {
  g_autofree char *function = culprit_demangle(culprit->step->id->symbol);
  g_autofree char *place = culprit_place(culprit, tree);
  g_autofree char *pass = prose_code(culprit->step->id->pass);
  g_autofree char *unit = function ? prose_code(bytes_of(function)) : NULL;
  g_autofree char *file = prose_code(bytes_of(place));
  if (culprit_is_links(culprit))
    return culprit_heading(culprit);
  if (culprit->difference)
    return g_strdup_printf("the compile of %s%s%s", unit ?: "", unit ? " in " : "", file);
  if (culprit_is_whole_file(culprit))
    return g_strdup_printf("the optimization of %s", file);
  return g_strdup_printf("%s%s%s in %s", pass, unit ? " on " : "", unit ?: "", file);
}

/* The dependency file is left out, so that trying the command does not disturb the build's. A front
 * end's command is shown as its driver's, for that one source. */
static char *quote_compile(const build_job *compile) {
  g_autoptr(command) parsed = rerun_command(compile);
  g_autoptr(GPtrArray) arguments = command_select(parsed, ROLE_FLAG | ROLE_SOURCE | ROLE_OUTPUT);
  if (!compile->command->driver_flags.len)
    return arguments_quote(arguments);
  g_ptr_array_set_size(arguments, 0);
  g_ptr_array_add(arguments, g_strdup("-c"));
  g_ptr_array_add(arguments, g_strdup(parsed->source));
  g_autofree char *rest = arguments_quote(arguments);
  return g_strdup_printf("%.*s %s", BYTES_ARG(compile->command->driver_flags), rest);
}

static char *claimed_flags(const PB(Culprit) *culprit) {
  if (claim_is_allowed(culprit, CLAIM_LIMIT))
    return claim_flags(culprit, CLAIM_LIMIT, true);
  return claim_is_allowed(culprit, CLAIM_SKIP) ? claim_flags(culprit, CLAIM_SKIP, false) : NULL;
}

static bool has_compile_command(const build_job *job) {
  return job && job->kind == TREE__RECORD__KIND__COMPILE && job->command &&
         job->command->n_arguments;
}

char *culprit_stock_command(const PB(Culprit) *culprit, const work_tree *tree) {
  const build_job *compile = find_job(culprit->pipeline, tree);
  g_autofree char *flags = claimed_flags(culprit);
  if (!flags || !has_compile_command(compile))
    return NULL;
  g_autofree char *folder = bytes_to_text(compile->command->folder);
  g_autofree char *quoted_folder = flags_quote_word(folder);
  g_autofree char *line = quote_compile(compile);
  g_autofree char *compiler = bytes_to_text(culprit->pipeline->compiler);
  const char *quiet = claim_verdict(culprit, CLAIM_NO_WARNINGS) ? " " CLAIM_NO_WARNINGS : "";
  const char *guard = stock_of_pipeline(culprit->pipeline).limit_guard(compiler, line);
  return g_strdup_printf("cd %s && %s%s%s %s", quoted_folder, line, quiet, guard, flags);
}
