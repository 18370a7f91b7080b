#include "client/wrapper/compile.h"

#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/compiler/family.h"
#include "client/compiler/large_compile.h"
#include "client/job/caught.h"
#include "client/job/checkpoints.h"
#include "client/job/job_key.h"
#include "client/job/warnings.h"
#include "client/shared/inputs.h"
#include "client/wrapper/by_function.h"
#include "client/wrapper/experiment.h"
#include "client/wrapper/fortran_modules.h"
#include "client/wrapper/held.h"
#include "client/wrapper/link.h"
#include "client/wrapper/own_compile.h"
#include "client/wrapper/saved_outputs.h"
#include "client/wrapper/split.h"
#include "client/wrapper/toolchains.h"
#include "client/wrapper/trace.h"
#include "client/wrapper/worker.h"
#include "lib/common/variables.h"

/* A compound command tells its parts which program it links. */
#define ENV_PRODUCT "BISECT_PRODUCT"

/* Returns the names of the variables that change what a compile does. The array borrows them. */
static GPtrArray *read_variables(const compiler_family *family) {
  static const char *const usual[] = {
      "CPATH",         "C_INCLUDE_PATH",    "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH",
      "COMPILER_PATH", "SOURCE_DATE_EPOCH", "LD_LIBRARY_PATH"};
  GPtrArray *names = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
    g_ptr_array_add(names, (char *)usual[i]);
  for (const char *const *own = family->variables; own && *own; own++)
    g_ptr_array_add(names, (char *)*own);
  return names;
}

typedef struct compile_job {
  const tool_call *call;
  compile_remote_fn *run_remotely;
  const command *compile;
  const Tree__Compiler *compiler;
  Tree__Record *record;
  const char *key;
  digest setup;
  /* For a held compile: its command as the baseline has it. */
  const GPtrArray *held;
} compile_job;

/* Such as -O2, -march=native or -fno-inline. A flag with a path or a seed in it, or one that
 * depends on the terminal, does not count: it may differ from one build to the next. */
static bool chooses_optimizations(const command *compile, const char *flag) {
  bool is_option = flag[0] == '-' || (compile->msvc_style && flag[0] == '/');
  if (!is_option || !flag[1] || !strchr("Omf", flag[1]))
    return false;
  return !strchr(flag + 1, '/') && !strstr(flag, "seed") && !strstr(flag, "color") &&
         !strstr(flag, "message-length");
}

static digest digest_setup(const command *compile, const Tree__Compiler *compiler) {
  digest sum = {{0}};
  compiler_digest(compiler, &sum);
  for (guint i = 1; i < compile->arguments->len; i++) {
    const char *word = compile->arguments->pdata[i];
    if (compile->roles[i] == ROLE_FLAG && chooses_optimizations(compile, word))
      digest_add_text(&sum, word);
  }
  return sum;
}

/* Covers all that the output depends on, but for the plan. */
static digest origin_of(const compile_job *self, digest input) {
  digest name = input;
  digest_add(&name, &self->setup, sizeof self->setup);
  digest_add_text(&name, self->key);
  if (self->held)
    held_digest(self->call, self->held, &name);
  /* A driver puts the output's name in the dependency file. */
  bool names_output = self->compile->dependency_file && !self->compile->frontend;
  command_digest(self->compile, ROLE_DEPENDENCY | (names_output ? ROLE_OUTPUT : 0), &name);
  g_autoptr(GPtrArray) variables = read_variables(self->call->family);
  for (guint i = 0; i < variables->len; i++) {
    const char *value = getenv(variables->pdata[i]);
    digest_add_text(&name, value ? value : "");
  }
  return name;
}

static digest saved_name(const compile_job *self, digest input, bool resumed) {
  digest name = origin_of(self, input);
  digest_add(&name, self->record->plan_digest.data, self->record->plan_digest.len);
  digest_add_number(&name, resumed);
  return name;
}

/* Which files the compile would read is known only from its latest run. That is safe: for it to
 * read others now, one of those must have changed, and then the digest of their contents differs
 * too. Returns false if the list or one of its files is missing. */
static bool digest_known_inputs(const compile_job *self, digest *input, digest *for_record) {
  AUTO_MESSAGE Tree__Inputs *inputs = inputs_load(self->call->folder, self->key);
  if (!inputs || !inputs_digest(self->compile, inputs, input))
    return false;
  *for_record = inputs_digest_for_record(self->compile, inputs, *input);
  return true;
}

/* Writes the output from a saved one, if there is one for these inputs. */
static bool serve(compile_job *self, digest input, bool resumed) {
  AUTO_MESSAGE Tree__Saved *entry = saved_find(self->call, saved_name(self, input, resumed));
  if (!entry)
    return false;
  call_journal(self->call, self->record);
  if (!saved_serve(entry, self->compile->output, self->compile->dependency_file))
    return false;
  self->record->served = true;
  self->record->resumed = resumed;
  return true;
}

static Tree__Command *describe(const compile_job *self) {
  Tree__Command *line = message_new(&tree__command__descriptor);
  line->program = bytes_of(path_absolute(self->call->program));
  line->folder = bytes_of(g_get_current_dir());
  for (guint i = 0; i < self->compile->arguments->len; i++)
    MESSAGE_APPEND(line, arguments, bytes_copy(bytes_of(self->compile->arguments->pdata[i])));
  g_autoptr(GPtrArray) variables = read_variables(self->call->family);
  for (guint i = 0; i < variables->len; i++) {
    const char *name = variables->pdata[i];
    if (getenv(name))
      MESSAGE_APPEND(line, environment, bytes_printf("%s=%s", name, getenv(name)));
  }
  line->compiler = message_copy(self->compiler);
  line->driver_flags = bytes_copy(bytes_of(getenv(ENV_DRIVER_FLAGS)));
  return line;
}

/* Whether the plan bears on this code. A source in LLVM IR may come from a job that followed it. */
static bool is_planned(const compile_job *self) {
  return !digest_equal(digest_from_bytes(self->record->plan_digest),
                       digest_from_bytes(self->call->current.trial->base_plan)) ||
         g_str_has_suffix(self->compile->source, ".bc") ||
         g_str_has_suffix(self->compile->source, ".ll");
}

static void begin_compiling(compile_job *self) {
  if (!self->record->command)
    self->record->command = describe(self);
  call_journal(self->call, self->record);
  compiler_tell_adapter(self->call, self->compiler, self->record->key, self->record->source);
  warnings_tell_adapter(self->call, self->record->key, is_planned(self));
}

/* The saved output of the compile that planted the checkpoints has the dependency file, and says
 * which files must still be absent. */
static bool resume(compile_job *self, digest input) {
  bytes key = self->record->key;
  AUTO_MESSAGE Tree__Planted *planted = checkpoints_find(self->call, key, origin_of(self, input));
  AUTO_MESSAGE Tree__Saved *first =
      planted ? saved_find(self->call, digest_from_bytes(planted->saved)) : NULL;
  if (!first)
    return false;
  begin_compiling(self);
  const command *compile = self->compile;
  if (!large_compile_resume(self->call, compile, key, self->compiler) ||
      !saved_serve_dependency_file(first, compile->dependency_file))
    return false;
  self->record->resumed = true;
  saved_keep(self->call, saved_name(self, input, true), compile->output, compile->dependency_file,
             first->absences);
  return true;
}

/* Makes the output from what an earlier trial has left, if that can be done. */
static bool take_shortcut(compile_job *self) {
  digest input, recorded;
  if (!digest_known_inputs(self, &input, &recorded))
    return false;
  bool may_resume = !self->run_remotely && checkpoints_may_resume(self->call, self->record);
  if (!serve(self, input, false) &&
      !(may_resume && (serve(self, input, true) || resume(self, input))))
    return false;
  self->record->input_digest = bytes_copy(digest_to_bytes(&recorded));
  return true;
}

static bool has_checkpoints(const compile_job *self) {
  digest input, recorded;
  AUTO_MESSAGE Tree__Planted *planted =
      digest_known_inputs(self, &input, &recorded)
          ? checkpoints_find(self->call, self->record->key, origin_of(self, input))
          : NULL;
  return planted != NULL;
}

/* Only an adapter can list the headers within a precompiled one of GCC's. */
static bool has_hidden_inputs(const compile_job *self, const GPtrArray *traced) {
  if ((self->compiler->adapter.len && !self->held) ||
      !(self->call->family->capabilities & FAMILY_LISTS_INPUTS))
    return false;
  for (guint i = 0; i < traced->len; i++)
    if (g_str_has_suffix(traced->pdata[i], ".gch") || strstr(traced->pdata[i], ".gch/"))
      return true;
  return false;
}

/* `workers_files` is NULL unless the compile went through distcc. */
static void note_inputs(compile_job *self, const char *rule, GPtrArray *workers_files,
                        bool succeeded) {
  const command *compile = self->compile;
  g_autoptr(trace) seen = trace_end();
  g_autoptr(GPtrArray) traced = trace_inputs(seen, succeeded);
  for (guint i = 0; workers_files && i < workers_files->len; i++)
    if (g_file_test(workers_files->pdata[i], G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add(traced, workers_files->pdata[i]);
  digest input;
  Tree__Record listed = {.key = bytes_of(self->key)};
  bool complete = call_note_inputs(self->call, compile, rule, traced, &listed, &input);
  self->record->input_digest = listed.input_digest;
  bool remote = workers_files != NULL;
  /* A worker's copy of a file cannot be checked from here. */
  bool inputs_can_be_checked =
      complete && !(remote && workers_files->len) && !has_hidden_inputs(self, traced);
  bool savable = succeeded && !compile->unsavable && inputs_can_be_checked &&
                 trace_covers(seen, compile, remote);
  if (!savable) {
    checkpoints_discard(self->call, self->record->key);
    return;
  }
  digest name = saved_name(self, input, false);
  checkpoints_keep(self->call, self->record->key, origin_of(self, input), name);
  AUTO_MESSAGE Tree__Absences *absences = trace_absences(seen);
  saved_keep(self->call, name, compile->output, compile->dependency_file, absences);
}

static int run_here(compile_job *self, GPtrArray *arguments, const char *own_rule) {
  if (self->call->family->capabilities & FAMILY_LISTS_INPUTS)
    setenv(ENV_INPUTS_FILE, own_rule, 1);
  bytes key = self->record->key;
  if (self->compiler->adapter.len &&
      large_compile_is_worth_planting(self->call, self->compile, key) && !has_checkpoints(self))
    large_compile_plant(self->call, self->compile, key, arguments);
  trace_join(self->call->current.trial->modules);
  int status = compiler_run(self->call, self->compile, arguments, self->compiler);
  note_inputs(self, own_rule, NULL, status == 0);
  return status;
}

static int run_through_distcc(compile_job *self, GPtrArray *arguments, const char *own_rule) {
  const command *compile = self->compile;
  /* In distcc's pump mode the worker preprocesses, so only a dependency file names the headers. */
  bool pumped = getenv("INCLUDE_SERVER_PORT");
  if (pumped && !compile->dependency_file)
    command_insert(compile, arguments, "-MD", "-MF", own_rule, NULL);
  g_autoptr(GPtrArray) workers_files = g_ptr_array_new_with_free_func(g_free);
  int status =
      self->run_remotely(self->call, arguments, self->compiler, self->record->key, workers_files);
  note_inputs(self, pumped && compile->dependency_file ? compile->dependency_file : own_rule,
              workers_files, status == 0);
  return status;
}

/* Keeps what a held compile of this job, or of another, will need. */
static void prepare_for_holding(const compile_job *self, bool succeeded) {
  const tool_call *call = self->call;
  if (succeeded)
    own_compile_keep(call, self->compile, self->key);
  if (!call->current.trial->census)
    return;
  toolchains_note(call);
  if (fortran_modules_are_apart(call, self->compile))
    fortran_modules_mirror(call, self->compile);
}

static int run(compile_job *self) {
  begin_compiling(self);
  trace_begin();
  g_autoptr(GPtrArray) arguments = arguments_copy(self->call->argv);
  g_autofree char *own_rule = g_strdup_printf("%s/scratch/%d.d", self->call->folder, (int)getpid());
  int status = self->run_remotely ? run_through_distcc(self, arguments, own_rule)
                                  : run_here(self, arguments, own_rule);
  unlink(own_rule);
  if (self->call->current.trial->baseline)
    prepare_for_holding(self, status == 0);
  return status;
}

/* It runs on this machine, since a worker may not have the good compiler. */
static int run_held(compile_job *self) {
  self->record->command = describe(self);
  call_journal(self->call, self->record);
  if (fortran_modules_are_apart(self->call, self->compile))
    return fortran_modules_hold(self->call, self->compile);
  trace_begin();
  int status = held_run_compile(self->call, self->held, self->compile->source);
  note_inputs(self, "", NULL, status == 0);
  return status;
}

/* The baseline reads other files than the build's own compile, so it has a list of its own. */
static int make_held_output(const compile_job *job) {
  const tool_call *call = job->call;
  g_autoptr(GPtrArray) plain = held_without_precompiled(call, job->compile, job->key);
  g_autoptr(GPtrArray) spelled = held_arguments(call, plain);
  g_autofree char *key = g_strconcat("held ", job->key, NULL);
  compile_job self = *job;
  self.held = spelled;
  self.key = key;
  Tree__Stamp before;
  bool existed = file_stamp(job->compile->output, &before);
  int status = take_shortcut(&self) ? 0 : run_held(&self);
  if (status == 0)
    held_check_output(spelled, job->compile->output, existed ? &before : NULL);
  own_compile_restore_rule(call, job->compile, job->key);
  if (status == 0)
    own_compile_compare_objects(call, job->compile, job->key, job->compiler, spelled);
  return status;
}

/* The held compile writes the dependency file and whatever else goes with the object. */
static int make_split_output(const compile_job *self, group_choice chosen) {
  int status = make_held_output(self);
  if (status != 0)
    return status;
  g_autoptr(GPtrArray) arguments = held_without_precompiled(self->call, self->compile, self->key);
  g_autoptr(command) plain = family_read_command(self->call->family, (char **)arguments->pdata);
  return by_function_mix(self->call, plain, self->key, chosen);
}

/* The switch may make the compile read other files, and no other trial will want its output. So
 * neither is kept. It runs on this machine, since a worker may have no sanitizers. */
static int run_in_experiment(compile_job *self) {
  self->record->command = describe(self);
  call_journal(self->call, self->record);
  compiler_tell_adapter(self->call, self->compiler, self->record->key, self->record->source);
  warnings_tell_adapter(self->call, self->record->key, true);
  return experiment_compile(self->call, self->compile, self->compiler);
}

/* bisectctl has built this object another way, and that one goes in its place. If the build
 * wants a dependency file, the compiler runs just far enough to write it. */
static int copy_stand_in(compile_job *self, const Tree__StandIn *other) {
  const command *compile = self->compile;
  call_journal(self->call, self->record);
  g_autoptr(GPtrArray) arguments = arguments_copy(self->call->argv);
  /* The front end takes the last action that it is given, and a driver may have "--". */
  if (compile->frontend)
    g_ptr_array_extend_and_steal(arguments,
                                 arguments_copy((char *[]){"-fsyntax-only", "-w", NULL}));
  else
    command_insert(compile, arguments, "-fsyntax-only", "-w", NULL);
  int status = compile->dependency_file ? call_run(self->call, (char **)arguments->pdata) : 0;
  g_autofree char *path = bytes_to_text(other->path);
  g_autofree char *content = NULL;
  gsize size;
  GError *error = NULL;
  if (!g_file_get_contents(path, &content, &size, &error) ||
      !file_publish(compile->output, content, size, &error))
    call_fail(error);
  self->record->served = true;
  return status;
}

/* Our options must not show in what the build keeps. So a command that records its flags in its
 * output runs twice: silently for the audit, and then as it was given. */
static int audit(compile_job *self) {
  const command *compile = self->compile;
  g_autoptr(GPtrArray) arguments = arguments_copy(self->call->argv);
  bool remote = self->run_remotely != NULL;
  bool twice = compile->records_flags && !remote && !g_str_equal(compile->source, "-");
  self->record->records_flags &= !twice;
  call_journal(self->call, self->record);
  compiler_tell_adapter(self->call, self->compiler, self->record->key, self->record->source);
  if (remote)
    return self->run_remotely(self->call, arguments, self->compiler, self->record->key, NULL);
  self->call->family->apply_plan(compile, arguments, self->compiler);
  if (!twice)
    return call_run(self->call, (char **)arguments->pdata);
  call_run_silently(self->call, (char **)arguments->pdata);
  return call_run(self->call, self->call->argv);
}

/* Returns the wait status. */
static int make_output(compile_job *self, const job_plan *planned) {
  const Tree__Orders *trial = self->call->current.trial;
  if (trial->audit)
    return audit(self);
  if (trial->stand_in && bytes_equal(trial->stand_in->job, self->record->key))
    return copy_stand_in(self, trial->stand_in);
  if (planned->split)
    return make_split_output(self, planned->groups);
  if (self->record->held)
    return make_held_output(self);
  if (self->record->in_experiment)
    return run_in_experiment(self);
  if (!planned->must_run && take_shortcut(self))
    return 0;
  return run(self);
}

static int compile_one(const tool_call *self, const command *compile,
                       const Tree__Compiler *compiler, compile_remote_fn *run_remotely) {
  bool may_be_part_of_compound = compile->frontend || split_is_needed(self, compile);
  const char *product = may_be_part_of_compound ? getenv(ENV_PRODUCT) : NULL;
  job_plan planned;
  AUTO_MESSAGE Tree__Record *record =
      job_key_name_compile(self, compile, product ? product : compile->output, &planned);
  g_autofree char *key = bytes_to_text(record->key);
  compile_job work = {
      self, run_remotely, compile, compiler, record, key, digest_setup(compile, compiler), NULL};
  record->setup_digest = bytes_copy(digest_to_bytes(&work.setup));
  record->records_flags = compile->records_flags;
  int status = make_output(&work, &planned);
  call_finish(self, record, status);
  return status;
}

static _Noreturn void run_compound(const tool_call *self, const command *compound,
                                   const Tree__Compiler *compiler) {
  g_autoptr(GPtrArray) flags = command_select(compound, 0);
  for (guint i = 1; i < compound->arguments->len; i++)
    if (compound->roles[i] == ROLE_FLAG && g_strcmp0(compound->options[i], "-c") != 0)
      g_ptr_array_add(flags, g_strdup(compound->arguments->pdata[i]));
  g_autofree char *quoted = arguments_quote(flags);
  g_autofree char *product = path_absolute(compound->output);
  setenv(ENV_DRIVER_FLAGS, quoted, 1);
  if (compound->links)
    setenv(ENV_PRODUCT, product, 1);
  if (split_is_needed(self, compound))
    call_exit(split_run(self, compound, compiler));
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  experiment_add_to_driver_link(self, compound, arguments);
  self->family->expose_front_ends(compound, arguments, compiler);
  call_pass_on(self, (char **)arguments->pdata);
}

/* For a command that compiles nothing under the plan, though it may link. */
static _Noreturn void pass_on(const tool_call *self, const command *other) {
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  experiment_add_to_driver_link(self, other, arguments);
  if (link_is_held(self, other) ||
      (other->links && self->family->capabilities & FAMILY_MAY_LINK_ITSELF))
    call_exit(link_run_driver(self, other, arguments));
  call_pass_on(self, (char **)arguments->pdata);
}

static _Noreturn void leave_out(const tool_call *self, const command *compile, bytes why) {
  for (guint i = 1; i < compile->arguments->len; i++)
    if (compile->roles[i] == ROLE_SOURCE)
      call_leave_out(self, compile->arguments->pdata[i], compile->output, why);
  pass_on(self, compile);
}

/* A job that is under way has started this compiler. Either it is the front end of a driver that
 * has the adapter already, or distcc is preprocessing, or has chosen to compile here after all. */
static _Noreturn void run_within_job(const tool_call *self) {
  trace_join(self->current.trial->modules);
  worker_take_ticket(self);
  call_pass_on(self, self->argv);
}

/* An audit needs no output, so there a compile to /dev/null is a real one. */
static bool is_probe(const tool_call *self, const command *compile) {
  if (call_is_probe(self, compile->source))
    return true;
  if (self->current.trial->audit && g_str_equal(compile->output, "/dev/null"))
    return false;
  return call_is_probe(self, compile->output);
}

static bool writes_standard_output(const command *compile) {
  return g_str_equal(compile->output, "-") || g_str_has_prefix(compile->output, "/dev/std");
}

int compile_intercept(const tool_call *self, compile_remote_fn *run_remotely) {
  g_autoptr(command) compile = family_read_command(self->family, self->argv);
  if (compile->kind == COMMAND_LINK_STAGE)
    return self->family->run_link_stage(self, compile);
  if (getenv(ENV_JOB))
    run_within_job(self);
  link_note_driver(self, compile);
  if (compile->kind == COMMAND_OTHER)
    pass_on(self, compile);
  if (compile->kind != COMMAND_ASSEMBLE)
    caught_note(CAUGHT_COMPILE);
  if (is_probe(self, compile))
    call_stand_aside(self);
  if (compile->kind == COMMAND_ASSEMBLE)
    leave_out(self, compile, bytes_of(""));
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  if (!compiler_is_searched(compiler))
    leave_out(self, compile, compiler->why_not);
  if (writes_standard_output(compile) && !self->current.trial->audit)
    leave_out(self, compile, bytes_of(WHY_STANDARD_OUTPUT));
  if (compile->kind == COMMAND_COMPOUND && split_refusal(self, compile))
    leave_out(self, compile, bytes_of(split_refusal(self, compile)));
  if (compile->kind == COMMAND_COMPOUND && !compile->frontend)
    run_compound(self, compile, compiler);
  return compile_one(self, compile, compiler, run_remotely);
}
