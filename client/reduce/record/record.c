#include "client/reduce/record/record.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/diagnose/experiment.h"
#include "client/reduce/record/call_log.h"
#include "client/reduce/record/probes.h"
#include "client/reduce/record/rehearsal.h"
#include "client/reduce/record/unpack.h"
#include "client/reduce/source/cursors.h"

/* Each offer costs several compiles. */
enum { MAX_WRONG_OFFERS = 7, MAX_OTHER_OFFERS = 4 };

typedef struct call_recorder {
  const probed_symbols *symbols;
  const reduce_subject *subject;
  /* That of the first blamed function, or words for the whole file. */
  const char *name;
  call_log log;
  recorded_call_fn *take;
  void *data;
  /* A set of logged_call. */
  GHashTable *offered;
} call_recorder;

static const char *blamed_name(const parsed_source *source) {
  const reduce_subject *subject = source->subject;
  return source->blamed->len
             ? cursor_name(g_array_index(source->blamed, CXCursor, 0))
             : draft_printf(subject->draft, "the code of %s", subject->compile.source);
}

/* ---- Running the test ---- */

static bool compiles_for_this_machine(const reduce_subject *subject) {
#ifdef __x86_64__
  static const char test[] = "#if !defined __x86_64__ || !defined __LP64__ || !defined __linux__\n"
                             "#error\n#endif\n";
  return listing_make_object(subject, test, subject->cplusplus ? ".cc" : ".c",
                             subject->compile.preprocessed_flags, NULL);
#else
  (void)subject;
  return false;
#endif
}

static bool check_subject(const parsed_source *source, GError **error) {
  const reduce_subject *subject = source->subject;
  if (!subject->draft->work->build || !subject->draft->work->test)
    return error_set(error, "its input has to be recorded, and this tree has not kept a build and "
                            "a test. Give them with --build and --test");
  if (!g_str_equal(subject->compile.action, "-c"))
    return error_set(error, "the build compiles %s to assembly, which cannot hold the recorder",
                     subject->compile.source);
  if (!compiles_for_this_machine(subject))
    return error_set(error,
                     "calls can be recorded only in a build for x86-64 Linux that runs there");
  return true;
}

/* An experiment_build_fn. */
static const char *given_object(G_GNUC_UNUSED const standalone_compile *compile,
                                const experiment_spec *spec) {
  return spec->data;
}

/* Half of the time that is left must remain for the rest. */
static uint64_t slowed_timeout_ms(const reduce_subject *subject, uint64_t given_ms) {
  enum { SLOWDOWN = 100, MARGIN_MS = 30000 };
  const Tree__State *state = subject->answer.tree->state;
  uint64_t usual_ms = state->test_has_passed ? state->longest_pass_ms : state->longest_test_ms;
  uint64_t timeout_ms = MAX(given_ms, SLOWDOWN * usual_ms + MARGIN_MS);
  uint64_t left_ms = subject_time_left_ms(subject);
  return left_ms ? MIN(timeout_ms, left_ms / 2 + 1) : timeout_ms;
}

/* Whatever the test then does, the log has the calls that ended. */
static experiment_result run_test(const reduce_subject *subject, const char *object) {
  g_auto(experiment_runner) runner = {0};
  experiment_runner_init(&runner, &subject->compile, &subject->answer, ASIDE_WHOLE_BUILD);
  runner.runs = 1;
  driver *work = subject->draft->work;
  const user_test *usual = work->test;
  Tree__Commands commands = *usual->commands;
  commands.test_timeout_ms = slowed_timeout_ms(subject, commands.test_timeout_ms);
  user_test patient = *usual;
  patient.commands = &commands;
  work->test = &patient;
  experiment_result result =
      experiment_run(&runner, &(experiment_spec){.build = given_object, .data = (void *)object});
  work->test = usual;
  return result;
}

/* Returns NULL if no call was lost. */
static const char *describe_loss(const call_recorder *self) {
  static const char *const reasons[LOSS_KINDS] = {
      [LOSS_SHARED_MEMORY] = "shares memory with another thread, a signal handler or a device, "
                             "which changes it during the call",
      [LOSS_JUMP] = "is left by longjmp or an exception, or calls a function that is",
      [LOSS_TOO_LARGE] = "uses too much memory, or makes too many calls to other files, for a "
                         "call to be recorded"};
  g_assert(self->log.header);
  const uint64_t *losses = self->log.header->losses;
  call_loss most = LOSS_NONE;
  for (call_loss loss = most; loss < LOSS_KINDS; loss++)
    most = losses[loss] > losses[most] ? loss : most;
  return most ? draft_printf(self->subject->draft, "%s %s", self->name, reasons[most]) : NULL;
}

static bool explain_empty_log(const call_recorder *self, experiment_result result, GError **error) {
  if (!process_check(error))
    return false;
  if (describe_loss(self))
    return error_set(error, "%s", describe_loss(self));
  if (self->log.header->blamed_has_run && self->symbols->obstacle)
    return error_set(error, "%s %s", self->name, self->symbols->obstacle);
  if (self->log.header->blamed_has_run)
    return error_set(error, "%s ran in the test, but never returned", self->name);
  if (!experiment_was_judged(result))
    return error_set(error, "the project could not be built and tested with the recorder in %s",
                     self->subject->compile.source);
  return error_set(error, "%s did not run in the test, or not on this machine and as this user",
                   self->name);
}

static bool record(call_recorder *self, const source_listing *listing, GError **error) {
  if (!self->symbols->roots->len)
    return error_set(error, "%s %s, and no caller in its file can be recorded in its place",
                     self->name, self->symbols->obstacle ?: "has no code of its own");
  if (!call_log_create(&self->log, self->symbols, error))
    return false;
  const char *object = probes_make_object(self->symbols, listing, self->log.path, error);
  if (!object)
    return false;
  cli_remark("running the test once, to record the calls of %s", self->name);
  experiment_result result = run_test(self->subject, object);
  return call_log_count(&self->log, CALL_UNFAITHFUL) || explain_empty_log(self, result, error);
}

/* ---- Offering calls ---- */

/* Offers calls with this verdict until `limit` have been offered in all. */
static bool offer(call_recorder *self, call_verdict verdict, unsigned limit) {
  g_autoptr(GPtrArray) calls = call_log_choose(&self->log, verdict);
  for (guint i = 0; i < calls->len && g_hash_table_size(self->offered) < limit; i++) {
    if (!subject_may_go_on(self->subject) || !g_hash_table_add(self->offered, calls->pdata[i]))
      continue;
    g_auto(recorded_call) call = unpack_call(self->symbols, self->log.header, calls->pdata[i]);
    if (self->take(&call, self->data))
      return true;
  }
  return false;
}

static bool rehearse(const call_recorder *self, rehearsal_stage *stage, rehearsal_kind kind) {
  g_autoptr(GError) failure = NULL;
  if (subject_may_go_on(self->subject) && rehearsal_run(stage, kind, &failure))
    return true;
  if (failure && subject_may_go_on(self->subject))
    cli_remark("warning: the calls were not compared: %s", failure->message);
  return false;
}

static bool offer_wrong_calls(call_recorder *self) {
  rehearsal_stage stage = {.symbols = self->symbols, .log_path = self->log.path};
  if (!rehearse(self, &stage, REHEARSAL_PLAIN))
    return false;
  uint64_t announced = 0;
  for (rehearsal_kind kind = REHEARSAL_KEPT; kind <= REHEARSAL_AS_BUILT; kind++) {
    uint64_t wrong = rehearse(self, &stage, kind) ? call_log_count(&self->log, CALL_WRONG) : 0;
    if (wrong <= announced)
      continue;
    announced = wrong;
    cli_remark("calls that go wrong: %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT, wrong,
               call_log_count(&self->log, CALL_UNFAITHFUL));
    if (offer(self, CALL_WRONG, g_hash_table_size(self->offered) + MAX_WRONG_OFFERS))
      return true;
  }
  return offer(self, CALL_DOUBTFUL, g_hash_table_size(self->offered) + MAX_OTHER_OFFERS);
}

/* A call that is right here may still go wrong in the program that is made of it. */
static bool offer_all(call_recorder *self, GError **error) {
  if (offer_wrong_calls(self))
    return true;
  unsigned wrong = g_hash_table_size(self->offered), limit = wrong + MAX_OTHER_OFFERS;
  if (offer(self, CALL_RIGHT, limit) || offer(self, CALL_UNREHEARSED, limit) ||
      offer(self, CALL_UNFAITHFUL, limit))
    return true;
  if (wrong)
    return error_set(error, "a call of %s goes wrong, but no program could be made of it",
                     self->name);
  if (describe_loss(self))
    return error_set(error, "%s", describe_loss(self));
  return error_set(error, "no recorded call of %s goes wrong when it is made by itself",
                   self->name);
}

bool record_offer(const parsed_source *source, recorded_call_fn *take, void *data, GError **error) {
  g_autoptr(source_listing) listing =
      check_subject(source, error) ? probes_compile(source, error) : NULL;
  if (!listing)
    return false;
  g_autoptr(probed_symbols) symbols = probed_symbols_new(source, listing);
  g_autoptr(GHashTable) offered = g_hash_table_new(NULL, NULL);
  call_recorder self = {symbols,      source->subject, blamed_name(source),
                        .take = take, .data = data,    .offered = offered};
  bool is_taken = record(&self, listing, error) && offer_all(&self, error);
  call_log_clear(&self.log);
  return is_taken;
}
