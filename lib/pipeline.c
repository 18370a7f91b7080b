/* A pipeline fetches its plan once, and a gate then decides about each step with no call to the
 * daemon. If the plan says to ask the daemon, the gate still numbers the steps, because a daemon
 * that restarts would lose count. */
#include "lib/pipeline.h"

#include <stdlib.h>

#include "lib/audited.h"
#include "lib/channel/channel.h"
#include "lib/checkpoint/planter.h"
#include "lib/common/batch.h"
#include "lib/common/gate.h"
#include "lib/common/variables.h"
#include "lib/context.h"
#include "lib/examined.h"
#include "lib/lone_plan.h"
#include "lib/unskippable.h"

_Static_assert((int)BISECT_UNIT_MACHINE_FUNCTION == PB_(UNIT__UNIT_MACHINE_FUNCTION) &&
                   (int)BISECT_STAGE_LINK == PB_(STAGE__STAGE_LINK),
               "the public enumerations are the protocol's");

struct bisect_pipeline {
  bisect_context *context;
  /* Owns its key, source and compiler. */
  PB(Pipeline) description;
  /* Both are NULL outside a session, and the first also with a lone plan. */
  channel *channel;
  PB(PipelinePlan) *fetched_plan;
  const PB(PipelinePlan) *plan;
  gate *gate;
  transformation_gate *transformations;
  /* NULL unless the plan reports steps. The latest step is held back here, since the caller has yet
   * to say whether it changed the code. */
  batch *unreported;
  /* NULL unless it leaves checkpoints. */
  planter *planter;
  /* In a checkpoint: the plan of the latest request. */
  PB(PipelinePlan) *offered_plan;
  /* The current step's. */
  bytes *aliases;
  size_t n_aliases;
  size_t aliases_capacity;
  uint64_t steps;
  uint64_t questions;
  int error;
};

static const PB(PipelinePlan) allow_everything = PB_(PIPELINE_PLAN__INIT);

static bool fail(bisect_pipeline *self, bisect_error error, const char *reason) {
  const char *key = (const char *)self->description.key.data;
  self->error = context_fail(self->context, error, "%.*s%s%s", SHOWN_KEY_BYTES, key ? key : "",
                             key ? ": " : "", reason);
  return false;
}

int pipeline_fail(bisect_pipeline *self, bisect_error error, const char *reason) {
  fail(self, error, reason);
  return self->error;
}

int pipeline_error(const bisect_pipeline *self) { return self->error; }
const PB(PipelinePlan) *pipeline_plan(const bisect_pipeline *self) { return self->plan; }
transformation_gate *pipeline_transformation_gate(const bisect_pipeline *self) {
  return self->transformations;
}
PB(Pipeline) *pipeline_description(bisect_pipeline *self) { return &self->description; }

static bool out_of_memory(bisect_pipeline *self) {
  return fail(self, BISECT_ERROR_MEMORY, bisect_strerror(BISECT_ERROR_MEMORY));
}

static bool call(bisect_pipeline *self, const char *method, const ProtobufCMessage *request,
                 ProtobufCMessage **response) {
  rpc_code code = channel_call(self->channel, method, request, response);
  return code == RPC_OK ||
         fail(self, context_error_of(self->channel, code), channel_error(self->channel));
}

/* Copies a structure that begins with its size into our zeroed version of it. A caller built with
 * an older header lacks the last members, and one with a newer header has more than we read. */
static void copy_sized(void *ours, size_t our_size, const size_t *theirs) {
  memcpy(ours, theirs, *theirs < our_size ? *theirs : our_size);
}

static bool copy_text(bytes *field, const char *text) {
  *field = bytes_of(text ? strdup(text) : NULL);
  return !text || field->data;
}

static bool describe(bisect_pipeline *self, const bisect_pipeline_info *info) {
  const bisect_context *context = self->context;
  PB(Pipeline) *description = &self->description;
  const char *key = info->key && *info->key ? info->key : NULL;
  if (!key && !context->job)
    return fail(self, BISECT_ERROR_ARGUMENT,
                "a pipeline needs a key unless the compiler wrapper has set " ENV_JOB);
  description->key = bytes_of(context_pipeline_key(context, key));
  if (!description->key.data)
    return out_of_memory(self);
  description->job = bytes_of(context->job);
  description->stage = (PB(Stage))info->stage;
  description->large_size = strtoull(secure_getenv(ENV_LARGE_SIZE) ?: "", NULL, 10);
  const char *source = info->source ? info->source : context->source;
  const char *compiler = context->compiler ? context->compiler : info->compiler;
  if (!copy_text(&description->source, source ? source : (char *)description->key.data) ||
      !copy_text(&description->compiler, compiler))
    return out_of_memory(self);
  return true;
}

static bool fetch_plan(bisect_pipeline *self) {
  self->channel = channel_new(self->context->server);
  if (!self->channel)
    return out_of_memory(self);
  PB(OpenPipelineRequest) request = PB_(OPEN_PIPELINE_REQUEST__INIT);
  request.trial = self->context->trial;
  request.pipeline = &self->description;
  ProtobufCMessage *response;
  if (!call(self, "OpenPipeline", &request.base, &response))
    return false;
  self->plan = self->fetched_plan = (PB(PipelinePlan) *)response;
  if (!self->plan->report_steps)
    return true;
  self->unreported = batch_new();
  return self->unreported || out_of_memory(self);
}

static bool read_lone_plan(bisect_pipeline *self) {
  self->fetched_plan = lone_plan_read(self->context->plan_file);
  if (!self->fetched_plan)
    return fail(self, BISECT_ERROR_CONFIGURATION, ENV_PLAN_FILE " names no plan; unset it");
  self->plan = self->fetched_plan;
  return true;
}

/* Whether a plan needs more of the passes than to run or skip them. */
static bool follows_every_pass(const PB(PipelinePlan) *plan) {
  return plan->ask || plan->audit || plan->examination;
}

/* A checkpoint_accept_fn. It tells no one of a failure, since the wrapper then compiles anew. */
static bool accept_trial(void *data) {
  bisect_pipeline *self = data;
  PB(Pipeline) description = self->description;
  description.counters = PB_(PIPELINE__COUNTERS__COUNTERS_NONE);
  description.unskippable = bytes_of(NULL);
  PB(OpenPipelineRequest) request = PB_(OPEN_PIPELINE_REQUEST__INIT);
  request.trial = getenv(ENV_TRIAL);
  request.pipeline = &description;
  protobuf_c_message_free_unpacked((ProtobufCMessage *)self->offered_plan, NULL);
  ProtobufCMessage *response = NULL;
  channel *to_daemon = request.trial ? channel_new(self->context->server) : NULL;
  if (to_daemon)
    channel_call(to_daemon, "OpenPipeline", &request.base, &response);
  channel_free(to_daemon);
  const PB(PipelinePlan) *plan = self->offered_plan = (PB(PipelinePlan) *)response;
  return plan && !follows_every_pass(plan) && !plan->report_steps && !plan->report_passes &&
         !plan->report_unskippable && !plan->report_functions &&
         gate_is_untouched_by(self->gate, plan);
}

/* In a process that has resumed from a checkpoint. The channel connects anew by itself. */
static bool take_offered_plan(bisect_pipeline *self) {
  protobuf_c_message_free_unpacked(&self->fetched_plan->base, NULL);
  self->plan = self->fetched_plan = self->offered_plan;
  self->offered_plan = NULL;
  self->description.unskippable = bytes_of(NULL);
  transformation_gate_change_plan(self->transformations, self->plan);
  batch_free(self->unreported);
  self->unreported = NULL;
  free(self->context->trial);
  self->context->trial = strdup(getenv(ENV_TRIAL) ?: "");
  return (gate_change_plan(self->gate, self->plan) && self->context->trial) || out_of_memory(self);
}

/* Checkpoints are of use only while the compile is the ordinary one. */
static bool visit_planter(bisect_pipeline *self) {
  bool is_ordinary = gate_is_untouched_by(self->gate, self->plan);
  bool resumed = is_ordinary && planter_visit(self->planter, self->steps);
  if (resumed || !is_ordinary) {
    planter_free(self->planter);
    self->planter = NULL;
  }
  return !resumed || take_offered_plan(self);
}

static bool start(bisect_pipeline *self, const bisect_pipeline_info *given) {
  if (!given || given->size < offsetof(bisect_pipeline_info, source))
    return fail(self, BISECT_ERROR_ARGUMENT, "bisect_pipeline_info needs its size");
  bisect_pipeline_info info = {0};
  copy_sized(&info, sizeof info, &given->size);
  if ((unsigned)info.stage > BISECT_STAGE_LINK)
    return fail(self, BISECT_ERROR_ARGUMENT, "bisect_pipeline_info has an unknown stage");
  if (self->context->trial && !(describe(self, &info) && fetch_plan(self)))
    return false;
  if (self->context->plan_file && !(describe(self, &info) && read_lone_plan(self)))
    return false;
  if (self->unreported && !follows_every_pass(self->plan))
    self->planter = planter_new(accept_trial, self);
  self->gate = gate_new(self->plan);
  self->transformations = transformation_gate_new(self->plan, self->unreported);
  return (self->gate && self->transformations) || out_of_memory(self);
}

/* Returns the pipeline's error, or 0. */
static int release(bisect_pipeline *self) {
  int error = self->error;
  planter_free(self->planter);
  batch_free(self->unreported);
  gate_free(self->gate);
  transformation_gate_free(self->transformations);
  protobuf_c_message_free_unpacked((ProtobufCMessage *)self->fetched_plan, NULL);
  channel_free(self->channel);
  free(self->aliases);
  free(self->description.key.data);
  free(self->description.source.data);
  free(self->description.compiler.data);
  free(self);
  return error;
}

int pipeline_open_in_way(bisect_context *context, const bisect_pipeline_info *info, PB(Way) *way,
                         bisect_pipeline **pipeline) {
  if (pipeline)
    *pipeline = NULL;
  if (!context || !pipeline)
    return BISECT_ERROR_ARGUMENT;
  if (context->problem)
    return context_check(context);
  bisect_pipeline *self = malloc(sizeof *self);
  if (!self)
    return context_out_of_memory(context);
  *self = (bisect_pipeline){
      .context = context, .description = PB_(PIPELINE__INIT), .plan = &allow_everything};
  self->description.way = way;
  if (!start(self, info))
    return release(self);
  *pipeline = self;
  return 0;
}

int bisect_pipeline_open(bisect_context *context, const bisect_pipeline_info *info,
                         bisect_pipeline **pipeline) {
  return pipeline_open_in_way(context, info, NULL, pipeline);
}

unsigned bisect_pipeline_wants(const bisect_pipeline *pipeline) {
  const PB(PipelinePlan) *plan = pipeline ? pipeline->plan : &allow_everything;
  return (plan->report_steps || plan->ask ? BISECT_WANT_DETAIL : 0) |
         (plan->report_steps || plan->inside ? BISECT_WANT_SEQUENCES : 0) |
         (plan->ask ? BISECT_WANT_REQUIRED : 0) |
         (plan->n_keep || plan->n_only || plan->report_passes ? BISECT_WANT_ALIASES : 0);
}

uint64_t bisect_pipeline_steps(const bisect_pipeline *pipeline) {
  return pipeline ? pipeline->steps : 0;
}

static bool borrow_aliases(bisect_pipeline *self, const char *const *aliases) {
  size_t count = 0;
  while (aliases && aliases[count])
    count++;
  if (count > self->aliases_capacity) {
    bytes *grown = reallocarray(self->aliases, count, sizeof *grown);
    if (!grown)
      return out_of_memory(self);
    self->aliases = grown;
    self->aliases_capacity = count;
  }
  for (size_t i = 0; i < count; i++)
    self->aliases[i] = bytes_of(aliases[i]);
  self->n_aliases = count;
  return true;
}

/* Fills in `step` and the pipeline's aliases, which both borrow the caller's strings. */
static bool translate(bisect_pipeline *self, const bisect_step *given, PB(Step) *step) {
  bisect_step known = {0};
  if (given && given->size >= offsetof(bisect_step, aliases))
    copy_sized(&known, sizeof known, &given->size);
  if (!known.pass || !*known.pass)
    return fail(self, BISECT_ERROR_ARGUMENT, "bisect_step needs its size and a pass");
  bool unit_is_known = (unsigned)known.unit <= BISECT_UNIT_MACHINE_FUNCTION;
  step->id->pass = bytes_of(known.pass);
  step->id->unit = unit_is_known ? (PB(Unit))known.unit : PB_(UNIT__UNIT_OTHER);
  step->id->symbol = bytes_of(known.symbol);
  step->stock_number = known.stock_number;
  step->required = (known.flags & BISECT_STEP_REQUIRED) != 0;
  step->downgradable = (known.flags & BISECT_STEP_DOWNGRADABLE) != 0;
  step->back_end = (known.flags & STEP_IN_BACK_END) != 0;
  unsigned wants = bisect_pipeline_wants(self);
  if (wants & BISECT_WANT_DETAIL) {
    step->file = bytes_of(known.file);
    step->line = known.line;
  }
  return !(wants & BISECT_WANT_ALIASES) || borrow_aliases(self, known.aliases);
}

static bool report_steps(bisect_pipeline *self) {
  PB(StepBatch) steps = batch_message(self->unreported);
  PB(ReportStepsRequest) request = PB_(REPORT_STEPS_REQUEST__INIT);
  request.trial = self->context->trial;
  request.pipeline = self->description.key;
  request.steps = &steps;
  bool reported = steps.n_pass == 0 || call(self, "ReportSteps", &request.base, NULL);
  batch_clear(self->unreported);
  return reported;
}

static bool record(bisect_pipeline *self, const PB(Step) *step) {
  if (!batch_has_room(self->unreported, step) && !report_steps(self))
    return false;
  return batch_add(self->unreported, step) || out_of_memory(self);
}

static int ask(bisect_pipeline *self, PB(Step) *step) {
  PB(ShouldRunRequest) request = PB_(SHOULD_RUN_REQUEST__INIT);
  request.trial = self->context->trial;
  request.pipeline = self->description.key;
  request.step = step;
  request.aliases = self->aliases;
  request.n_aliases = self->n_aliases;
  request.sequence = ++self->questions;
  ProtobufCMessage *response;
  if (!call(self, "ShouldRun", &request.base, &response))
    return self->error;
  bool run = ((PB(ShouldRunResponse) *)response)->run;
  protobuf_c_message_free_unpacked(response, NULL);
  return run;
}

static int decide(bisect_pipeline *pipeline, const bisect_step *step, bool asks) {
  PB(StepId) id = PB_(STEP_ID__INIT);
  PB(Step) message = PB_(STEP__INIT);
  message.id = &id;
  bisect_step_end(pipeline);
  if (pipeline->error || (pipeline->planter && !visit_planter(pipeline)) ||
      !translate(pipeline, step, &message))
    return pipeline->error;
  int run = gate_decide(pipeline->gate, &message, pipeline->aliases, pipeline->n_aliases);
  if (run < 0) {
    out_of_memory(pipeline);
    return pipeline->error;
  }
  if (!message.required) {
    if (pipeline->context->plan_file && !lone_plan_allows(pipeline->fetched_plan, &message))
      run = 0;
    pipeline->steps = message.number;
    if (pipeline->unreported && !record(pipeline, &message))
      return pipeline->error;
    if (run)
      transformation_gate_start_step(pipeline->transformations, &message);
  }
  return asks ? ask(pipeline, &message) : run;
}

int bisect_should_run(bisect_pipeline *pipeline, const bisect_step *step) {
  return pipeline ? decide(pipeline, step, pipeline->plan->ask) : BISECT_ERROR_ARGUMENT;
}

int pipeline_count_step(bisect_pipeline *self, const bisect_step *step) {
  return decide(self, step, false);
}

void bisect_step_end(bisect_pipeline *pipeline) {
  if (!pipeline || pipeline->error)
    return;
  if (!transformation_gate_end_step(pipeline->transformations))
    out_of_memory(pipeline);
}

void bisect_step_changed(bisect_pipeline *pipeline, bool changed) {
  if (pipeline && pipeline->unreported)
    batch_set_change(pipeline->unreported,
                     changed ? PB_(CHANGE__CHANGE_YES) : PB_(CHANGE__CHANGE_NO));
}

void pipeline_set_unskippable(bisect_pipeline *self, const char *sentence) {
  if (self->plan->report_unskippable)
    self->description.unskippable = bytes_of(sentence);
}

const PB(Examination) *pipeline_examination(const bisect_pipeline *self) {
  return self->plan->examination;
}

const char *pipeline_key(const bisect_pipeline *self) {
  return (const char *)self->description.key.data;
}

void pipeline_set_examined(bisect_pipeline *self, PB(Examined) *outcome) {
  self->description.examined = outcome;
}

const PB(Audit) *pipeline_audit(const bisect_pipeline *self) { return self->plan->audit; }

int pipeline_report_audit(bisect_pipeline *self, PB(AuditReport) report) {
  report.pipeline = self->description.key;
  report.source = self->description.source;
  PB(ReportAuditRequest) request = PB_(REPORT_AUDIT_REQUEST__INIT);
  request.trial = self->context->trial;
  request.report = &report;
  if (!self->error)
    call(self, "ReportAudit", &request.base, NULL);
  return self->error;
}

static void report_end(bisect_pipeline *self) {
  if (self->unreported && !report_steps(self))
    return;
  gate_summarize(self->gate, &self->description);
  self->description.functions = gate_functions(self->gate, &self->description.n_functions);
  PB(ClosePipelineRequest) request = PB_(CLOSE_PIPELINE_REQUEST__INIT);
  request.trial = self->context->trial;
  request.pipeline = &self->description;
  request.passes = (bytes *)gate_passes(self->gate, &request.n_passes);
  if (self->plan->report_passes)
    request.rules = (bytes *)transformation_gate_rules(self->transformations, &request.n_rules);
  self->description.limited = transformation_gate_limited(self->transformations);
  call(self, "ClosePipeline", &request.base, NULL);
}

int bisect_pipeline_close(bisect_pipeline *pipeline) {
  if (!pipeline)
    return BISECT_ERROR_ARGUMENT;
  bisect_step_end(pipeline);
  if (pipeline->channel && !pipeline->error)
    report_end(pipeline);
  return release(pipeline);
}
