#include "client/ctl/diagnose/step_dump.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "client/ctl/baseline/assembly.h"
#include "client/ctl/diagnose/code_diff.h"
#include "lib/common/variables.h"

void step_dump_init(step_dump *self, bundle_draft *draft, const PB(Pipeline) *pipeline,
                    uint64_t number, PB(StepId) *id, const standalone_compile *compile) {
  *self = (step_dump){.draft = draft,
                      .pipeline = pipeline,
                      .stock = stock_of_pipeline(pipeline),
                      .number = number,
                      .id = id,
                      .compile = compile,
                      .prefix = ""};
}

const char *step_dump_language(const step_dump *self, const char *name) {
  return stock_dump_format_of(&self->stock, name)->language;
}

static bool begin_trial(const step_dump *self, PB(Plan__Override) part, GError **error) {
  PB(Plan) plan = PB_(PLAN__INIT);
  part.pipeline = plan.detail_pipeline = self->pipeline->key;
  plan.overrides = (PB(Plan__Override) *[]){&part};
  plan.n_overrides = 1;
  return driver_begin_aside(self->draft->work, &plan, error);
}

static PB(Plan__Override) limit_at(uint64_t number) {
  PB(Plan__Override) part = PB_(PLAN__OVERRIDE__INIT);
  part.capped = true;
  part.ceiling = number;
  return part;
}

/* Within an open trial. A compile that fails is no error, since it may have dumped the step first.
 */
static bool run_pipeline(const step_dump *self, GError **error) {
  bundle_draft *draft = self->draft;
  if (!self->compile) {
    draft->trials++;
    return driver_try(draft->work, 0, error) != PB_(VERDICT__VERDICT_NONE);
  }
  program_run result;
  standalone_compile_source(self->compile, self->compile->action, draft_scratch(draft, ".o"),
                            &result);
  return true;
}

/* Runs the pipeline up to the step. Returns the folder that the adapter wrote into, or NULL. */
static const char *run_adapter(const step_dump *self, PB(TransformationLimit) *inside,
                               GError **error) {
  bundle_draft *draft = self->draft;
  const char *folder = draft_scratch(draft, "");
  mkdir(folder, 0700);
  if (self->about.len)
    file_write(draft_printf(draft, "%s/" DUMP_ABOUT_FILE, folder), self->about, false, NULL);
  PB(Plan__Override) part = limit_at(self->number);
  part.inside = inside;
  const char *const variables[] = {ENV_DUMP_FOLDER, folder, ENV_DUMP_STEP,
                                   draft_printf(draft, "%" PRIu64, self->number), NULL};
  bool done = begin_trial(self, part, error);
  if (done) {
    draft->work->current.variables = variables;
    done = run_pipeline(self, error);
  }
  driver_end_aside(draft->work);
  return done && process_check(error) ? folder : NULL;
}

/* Returns the path of the dump with that stem, in any of the family's formats, or NULL. */
static const char *find_dump(const step_dump *self, const char *folder, const char *stem) {
  for (const stock_dump_format *format = self->stock.dump_formats; format->extension; format++) {
    const char *path = draft_printf(self->draft, "%s/%s%s", folder, stem, format->extension);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return path;
  }
  return NULL;
}

/* The same for the part of it that the step is about, or else the whole. A diff needs both sides in
 * one form. */
static const char *find_part(const step_dump *self, const char *folder, const char *stem) {
  bool has_parts =
      find_dump(self, folder, "before" DUMP_PART_SUFFIX) &&
      (find_dump(self, folder, "after" DUMP_PART_SUFFIX) || !find_dump(self, folder, "after"));
  return find_dump(self, folder,
                   has_parts ? draft_printf(self->draft, "%s" DUMP_PART_SUFFIX, stem) : stem);
}

/* Copies a dump, if there is one, into the draft under another stem. Returns its name, or NULL. */
static const char *keep_dump(const step_dump *self, const char *stem, const char *path) {
  if (!path)
    return NULL;
  const char *name = draft_printf(self->draft, "%s%s%s", self->prefix, stem, strrchr(path, '.'));
  return draft_copy_in(self->draft, name, path) ? name : NULL;
}

/* The step's output when it makes only that many transformations. */
static const char *output_at(const step_dump *self, const PB(Transformation) *within,
                             uint64_t limit) {
  PB(TransformationLimit) inside = PB_(TRANSFORMATION_LIMIT__INIT);
  inside.step = self->id;
  inside.limit = limit;
  if (within->kind != PB_(SEQUENCE__KIND__KIND_GUARDED))
    inside.sequence = within->rule;
  const char *folder = run_adapter(self, &inside, NULL);
  return folder ? find_part(self, folder, "after") : NULL;
}

static bool files_differ(const char *first_path, const char *second_path) {
  digest first, second;
  return file_digest(first_path, &first) && file_digest(second_path, &second) &&
         !digest_equal(first, second);
}

static void narrow(step_dump *self, const PB(Transformation) *within) {
  const char *without = output_at(self, within, within->number - 1);
  const char *with = without ? output_at(self, within, within->number) : NULL;
  self->narrowed = with && files_differ(without, with);
  if (self->narrowed) {
    self->before = keep_dump(self, "before", without);
    self->after = keep_dump(self, "after", with);
  } else {
    draft_note(self->draft, "The transformation made no difference to the dump, so the diff "
                            "is of the whole step.");
  }
}

bool step_dump_take(step_dump *self, const PB(Transformation) *within, GError **error) {
  bundle_draft *draft = self->draft;
  if (pipeline_way(self->pipeline) != WAY(ADAPTER))
    return error_set(error, "that needs an adapter for %.*s: %.*s",
                     BYTES_ARG(self->pipeline->compiler), BYTES_ARG(self->pipeline->way->why));
  if (!self->stock.dump_formats->extension)
    return error_set(error, "bisectd cannot read the dumps of %.*s",
                     BYTES_ARG(self->pipeline->compiler));
  if (!self->compile && !draft->work->build)
    return error_set(error, "this pipeline runs only within the whole build; give --build");
  const char *folder = run_adapter(self, NULL, error);
  if (!folder)
    return false;
  const char *input_path = find_part(self, folder, "before");
  if (!input_path)
    return error_set(error, "the compiler did not dump the step: it failed before it got there, or "
                            "the step is not in one of bisectd's adapters");
  self->output_path = find_part(self, folder, "after");
  if (!g_str_equal(input_path, find_dump(self, folder, "before") ?: input_path)) {
    self->whole_input_path = find_dump(self, folder, "before");
    self->whole_output_path = find_dump(self, folder, "after");
  }
  self->pass_file = draft_read(draft, draft_printf(draft, "%s/" DUMP_PASS_FILE, folder));

  if (within && within->number && self->output_path)
    narrow(self, within);
  self->input = keep_dump(self, self->narrowed ? "pass-input" : "before", input_path);
  if (!self->narrowed) {
    self->before = self->input;
    self->after = keep_dump(self, "after", self->output_path);
  }
  if (self->before && self->after)
    self->diff = code_diff_write(draft, &self->stock, self->before, self->after,
                                 draft_printf(draft, "%sstep.diff", self->prefix));
  return true;
}

void step_dump_widen_input(step_dump *self) {
  self->input = keep_dump(self, "pass-input", self->whole_input_path);
  self->output_path = self->whole_output_path;
}

/* ---- Assembly ---- */

static assembly_listing *compile_to_assembly(const step_dump *self, const char *name,
                                             GError **error) {
  const char *path = draft_scratch(self->draft, ".s");
  program_run result;
  char *text;
  if (standalone_compile_source(self->compile, self->compile->assembly_flags, path, &result) &&
      g_file_get_contents(path, &text, NULL, NULL))
    return assembly_read(text);
  error_set(error, "the compile for %s %s", name, result.ran.timed_out ? "hangs" : "fails");
  return NULL;
}

static assembly_listing *assemble(const step_dump *self, PB(Plan__Override) part, const char *name,
                                  GError **error) {
  assembly_listing *listing =
      begin_trial(self, part, error) ? compile_to_assembly(self, name, error) : NULL;
  driver_end_aside(self->draft->work);
  return listing;
}

/* Returns the functions that `other` lacks or has in another form, and the one named `also`. */
static const char *differing_functions(bundle_draft *draft, const assembly_listing *own,
                                       const assembly_listing *other, bytes also) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < own->symbols->len; i++) {
    const char *symbol = own->symbols->pdata[i];
    const char *code = g_hash_table_lookup(own->code, symbol);
    if (g_strcmp0(code, g_hash_table_lookup(other->code, symbol)) != 0 ||
        bytes_equal(bytes_of(symbol), also))
      g_string_append(text, code);
  }
  if (!text->len)
    g_string_append(text, "/* No function differs. */\n");
  return draft_keep(draft, g_string_free(text, FALSE));
}

static void write_assembly(const step_dump *self, const assembly_listing *without,
                           const assembly_listing *with) {
  bundle_draft *draft = self->draft;
  bytes symbol = self->id ? self->id->symbol : (bytes){0};
  const char *part_without = differing_functions(draft, without, with, symbol);
  const char *part_with = differing_functions(draft, with, without, symbol);
  /* The difference may be in data alone. */
  bool parts_tell = g_str_equal(without->text, with->text) || !g_str_equal(part_without, part_with);
  bool is_cut = parts_tell && assembly_is_long(with);
  draft_write(draft, "without.s", is_cut ? part_without : without->text);
  draft_write(draft, "with.s", is_cut ? part_with : with->text);
}

bool step_dump_assemble(step_dump *self, bool later_steps_run, GError **error) {
  if (!self->compile)
    return error_set(error, "only a compile of one file by clang or GCC can be made to give its "
                            "assembly, and this pipeline is not one");
  PB(Plan__Override) with = limit_at(self->number);
  PB(Plan__Override) without = limit_at(self->number - 1);
  if (later_steps_run && pipeline_is_limit_only(self->pipeline))
    return error_set(error, "skipping one step needs an adapter for %.*s: %.*s",
                     BYTES_ARG(self->pipeline->compiler), BYTES_ARG(self->pipeline->way->why));
  if (later_steps_run) {
    with = without = (PB(Plan__Override))PB_(PLAN__OVERRIDE__INIT);
    without.skip = &self->id;
    without.n_skip = 1;
  }
  g_autoptr(assembly_listing) first = assemble(self, without, "without.s", error);
  g_autoptr(assembly_listing) second = first ? assemble(self, with, "with.s", error) : NULL;
  if (!second)
    return false;
  write_assembly(self, first, second);
  self->assembly_diff =
      code_diff_write(self->draft, &self->stock, "without.s", "with.s", "assembly.diff");
  return true;
}
