/* Creating, joining, showing and deleting a session. */
#include "daemon/base/quota.h"
#include "daemon/rpc/handlers.h"
#include "daemon/session/search_cache.h"
#include "daemon/session/session_load.h"
#include "daemon/session/session_summary.h"

static bool same_names(const bytes *a, size_t n_a, const bytes *b, size_t n_b) {
  if (n_a != n_b)
    return false;
  for (size_t i = 0; i < n_a; i++)
    if (!bytes_equal(a[i], b[i]))
      return false;
  return true;
}

/* Returns the name of the first option that differs, or NULL. */
static const char *differing_option(const PB(Options) *a, const PB(Options) *b) {
  const struct {
    const char *name;
    bool same;
  } options[] = {
      {"build", bytes_equal(a->build, b->build)},
      {"compare", bytes_equal(a->compare, b->compare)},
      {"tolerance", bytes_equal(a->tolerance, b->tolerance)},
      {"good-compiler", bytes_equal(a->good_compiler, b->good_compiler)},
      {"good-flags", bytes_equal(a->good_flags, b->good_flags)},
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

/* Whether the options differ in nothing but which baseline they give. */
static bool changes_only_baseline(const PB(Options) *old, const PB(Options) *asked) {
  PB(Options) with_old_baseline = *asked;
  with_old_baseline.good_compiler = old->good_compiler;
  with_old_baseline.good_flags = old->good_flags;
  return options_have_baseline(old) && options_have_baseline(asked) &&
         !differing_option(old, &with_old_baseline);
}

/* A census does not depend on the baseline, so a mistake in that can be corrected. */
static bool is_too_late_for(const PB(Session) *summary, const PB(Options) *asked) {
  if (summary->open_trials)
    return true;
  bool only_census = summary->trials == 1;
  return summary->has_census && !(only_census && changes_only_baseline(summary->options, asked));
}

static bool join_session(request *call, session *found, const PB(CreateSessionRequest) *asked) {
  PB(Session) *summary = found->summary;
  bool is_repeat = *asked->token && g_str_equal(asked->token, found->token);
  if (is_repeat)
    return true;
  if (!asked->join)
    return status_fail(call->error, RPC_ALREADY_EXISTS,
                       "session '%s' already exists; choose another name, or delete it first",
                       summary->name);
  const char *option = differing_option(summary->options, asked->options);
  if (!option && !summary->options->diagnosis == !asked->options->diagnosis)
    return true;
  if (option && is_too_late_for(summary, asked->options))
    return status_fail(call->error, RPC_FAILED_PRECONDITION,
                       "session '%s' is under way with another --%s; give the same options, or use "
                       "another session",
                       summary->name, option);
  /* No trial depends on the options that differ, so the new ones replace them. */
  if (!session_load(found, call->error))
    return false;
  message_free(summary->options);
  summary->options = message_copy(asked->options);
  search_cache_clear(found);
  session_summary_update(found);
  return true;
}

void *rpc_create_session(request *call, void *input) {
  PB(CreateSessionRequest) *asked = input;
  if (!request_check_name(call, "session", asked->name))
    return NULL;
  if (!asked->options)
    asked->options = message_new(&bisect__v1__options__descriptor);
  if (registry_find_session(call->sessions, asked->name)) {
    if (!request_session(call, asked->name) || !join_session(call, call->subject, asked))
      return NULL;
  } else {
    uint64_t count = registry_count_sessions(call->sessions);
    if (!quota_check(&call->sessions->limits, LIMIT_SESSIONS, count + 1, call->error))
      return NULL;
    call->subject = registry_create_session(call->sessions, asked, call->who->name);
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
  registry_delete_session(call->sessions, g_steal_pointer(&call->subject));
  return rpc_empty();
}
