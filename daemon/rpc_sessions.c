/* Creating, showing and deleting sessions. */
#include "quota.h"
#include "rpc.h"

static bool same_names(const bytes *a, size_t n_a, const bytes *b, size_t n_b) {
  for (size_t i = 0; n_a == n_b && i < n_a; i++)
    if (!bytes_equal(a[i], b[i]))
      return false;
  return n_a == n_b;
}

/* Returns the name of the first option that differs, or NULL. */
static const char *differing_option(const PB(Options) *a, const PB(Options) *b) {
  const struct {
    const char *name;
    bool same;
  } options[] = {
      {"build", bytes_equal(a->build, b->build)},
      {"test", bytes_equal(a->test, b->test) && !a->build_is_test == !b->build_is_test},
      {"clean", bytes_equal(a->clean, b->clean)},
      {"expect", bytes_equal(a->expect, b->expect)},
      {"keep", same_names(a->keep, a->n_keep, b->keep, b->n_keep)},
      {"only", same_names(a->only, a->n_only, b->only, b->n_only)},
      {"audit", !a->audit && !b->audit},
      {"flaky", !a->flaky == !b->flaky},
      {"all", !a->all == !b->all},
      {"minimize", !a->minimize == !b->minimize},
      {"no-descent", !a->no_descent == !b->no_descent},
      {"disable-rule",
       same_names(a->disabled_rules, a->n_disabled_rules, b->disabled_rules, b->n_disabled_rules)},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    if (!options[i].same)
      return options[i].name;
  return NULL;
}

static bool join(request *call, session *found, const PB(CreateSessionRequest) *asked) {
  PB(Session) *summary = found->summary;
  if (*asked->token && g_str_equal(asked->token, found->token))
    return true;
  if (!asked->join)
    return status_fail(call->error, RPC_ALREADY_EXISTS,
                       "session '%s' already exists; choose another name, or delete it first",
                       summary->name);
  const char *option = differing_option(summary->options, asked->options);
  if (!option)
    return true;
  if (summary->has_census || summary->open_trials)
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "session '%s' is under way with another --%s; give the same options, or use "
                       "another session",
                       summary->name, option);
  if (!session_load(found, call->error))
    return false;
  message_free(summary->options);
  summary->options = message_copy(asked->options);
  session_save(found);
  return true;
}

void *rpc_create_session(request *call, void *input) {
  PB(CreateSessionRequest) *asked = input;
  if (!request_check_name(call, "session", asked->name))
    return NULL;
  if (!asked->options)
    asked->options = message_new(&bisect__v1__options__descriptor);
  if (g_tree_lookup(call->sessions->by_name, asked->name)) {
    if (!request_session(call, asked->name) || !join(call, call->subject, asked))
      return NULL;
  } else {
    uint64_t count = (uint64_t)g_tree_nnodes(call->sessions->by_name);
    if (!quota_check(&call->sessions->limits, LIMIT_SESSIONS, count + 1, call->error))
      return NULL;
    call->subject = registry_create(call->sessions, asked, call->who->name);
  }
  return message_copy(call->subject->summary);
}

void *rpc_get_session(request *call, void *input) {
  const session *found = request_session(call, ((PB(SessionRequest) *)input)->session);
  return found ? message_copy(found->summary) : NULL;
}

void *rpc_delete_session(request *call, void *input) {
  if (!request_session(call, ((PB(SessionRequest) *)input)->session))
    return NULL;
  registry_delete(call->sessions, g_steal_pointer(&call->subject));
  return rpc_empty();
}

/* Counts an item into a page. The first always fits, so that a listing always moves on. */
static bool page_takes(size_t *page_bytes, const void *item) {
  enum { FRAMING_BYTES = 5 };
  bool first = *page_bytes == 0;
  *page_bytes += protobuf_c_message_get_packed_size(item) + FRAMING_BYTES;
  return first || *page_bytes <= QUOTA_PAGE_BYTES;
}

void *rpc_list_sessions(request *call, void *input) {
  const PB(ListSessionsRequest) *asked = input;
  PB(ListSessionsResponse) *page = message_new(&bisect__v1__list_sessions_response__descriptor);
  size_t size = 0;
  GTreeNode *node = g_tree_node_first(call->sessions->by_name);
  for (uint64_t i = 0; node; node = g_tree_node_next(node)) {
    const session *next = g_tree_node_value(node);
    if (!request_may_use(call, next) || i++ < asked->offset)
      continue;
    if (!page_takes(&size, next->summary))
      break;
    MESSAGE_APPEND(page, sessions, message_copy(next->summary));
  }
  return page;
}

void *rpc_list_pipelines(request *call, void *input) {
  const PB(ListPipelinesRequest) *asked = input;
  const session *found = request_loaded_session(call, asked->session);
  if (!found)
    return NULL;
  PB(ListPipelinesResponse) *page = message_new(&bisect__v1__list_pipelines_response__descriptor);
  size_t size = 0;
  size_t count = found->known ? census_size(found->known) : 0;
  for (uint64_t i = asked->offset; i < count && page_takes(&size, census_at(found->known, i)); i++)
    MESSAGE_APPEND(page, pipelines, message_copy(census_at(found->known, i)));
  return page;
}

static bool has_all_steps(const trial *done, const PB(Pipeline) *pipeline) {
  if (!done->steps || !bytes_equal(done->record->plan->detail_pipeline, pipeline->key))
    return false;
  if (done->record->kind == PB_(TRIAL__KIND__KIND_INSPECT))
    return !done->record->plan->n_overrides;
  /* What was skipped elsewhere may have changed this pipeline's input, and so its steps. */
  const PB(Pipeline) *seen = done->record->focus;
  AUTO_MESSAGE PB(PipelinePlan) *part = trial_part(done, pipeline);
  return (!part->limited || part->limit >= seen->steps) && !part->n_skip &&
         seen->steps == pipeline->steps && seen->steps_digest == pipeline->steps_digest;
}

static const detail *find_steps(request *call, bytes key) {
  const PB(Pipeline) *pipeline = request_known_pipeline(call, key);
  if (!pipeline)
    return NULL;
  for (guint i = 0; i < call->subject->finished->len; i++) {
    const trial *done = call->subject->finished->pdata[i];
    if (has_all_steps(done, pipeline))
      return done->steps;
  }
  return status_fail(call->error, RPC_FAILED_PRECONDITION,
                     "no trial has fetched the steps of '%.*s'; start one that inspects it",
                     BYTES_ARG(key));
}

void *rpc_list_steps(request *call, void *input) {
  const PB(ListStepsRequest) *asked = input;
  const detail *steps =
      request_loaded_session(call, asked->session) ? find_steps(call, asked->pipeline) : NULL;
  if (!steps)
    return NULL;
  PB(ListStepsResponse) *page = message_new(&bisect__v1__list_steps_response__descriptor);
  size_t size = 0;
  for (uint64_t i = asked->offset; i < detail_steps(steps); i++) {
    AUTO_MESSAGE PB(Step) *step = detail_get(steps, i + 1);
    if (!page_takes(&size, step))
      break;
    MESSAGE_APPEND(page, steps, g_steal_pointer(&step));
  }
  return page;
}

void *rpc_list_trials(request *call, void *input) {
  const PB(ListTrialsRequest) *asked = input;
  const session *found = request_loaded_session(call, asked->session);
  if (!found)
    return NULL;
  PB(ListTrialsResponse) *page = message_new(&bisect__v1__list_trials_response__descriptor);
  size_t size = 0;
  for (guint i = 0; i < found->trials->len; i++) {
    PB(Trial) shown = *((const trial *)found->trials->pdata[i])->record;
    shown.id = "";
    if (shown.number <= asked->offset)
      continue;
    if (!page_takes(&size, &shown))
      break;
    MESSAGE_APPEND(page, trials, message_copy(&shown));
  }
  return page;
}
