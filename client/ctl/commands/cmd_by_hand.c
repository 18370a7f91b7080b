/* bisectctl session env, good, bad, skip, undo and limit */
#include <stdio.h>

#include "client/ctl/commands/by_hand.h"
#include "client/ctl/commands/commands.h"
#include "client/ctl/commands/search_options.h"
#include "client/ctl/driver/progress.h"
#include "client/ctl/tree/environment.h"

static bool advance(named_session *named, local_trial *current, GError **error) {
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  return by_hand_advance(named, current, &request, error);
}

/* Standard output is for the shell, so it must not get the answer of a search that has ended. */
int cmd_session_env(invocation *call, GError **error) {
  g_auto(named_session) named = {0};
  g_auto(local_trial) current = {0};
  AUTO_MESSAGE PB(Options) *given = search_options_parse_baseline(call, error);
  if (!given || !named_session_connect(&named, call, error) ||
      !by_hand_attach(&named, &current, given, error))
    return EXIT_ERROR;
  g_auto(GStrv) environment = environment_for_build(named.tree, named.daemon->address, error);
  if (!environment)
    return EXIT_ERROR;
  cli_print_to_stderr();
  if (current.record)
    by_hand_instruct(&current);
  else if (named.session->conclusion)
    cli_remark("The search has ended. Next: bisectctl session show %s, or bisectctl limit %s N",
               named.session->name, named.session->name);
  else if (!advance(&named, &current, error))
    return EXIT_ERROR;
  for (const char *const *name = environment_variables; *name; name++) {
    g_autofree char *quoted = g_shell_quote(g_environ_getenv(environment, *name));
    printf("export %s=%s\n", *name, quoted);
  }
  return EXIT_DONE;
}

static int give_verdict(invocation *call, PB(Verdict) verdict, GError **error) {
  g_auto(named_session) named = {0};
  g_auto(local_trial) current = {0};
  if (!named_session_open(&named, call, NULL, error) ||
      !by_hand_attach(&named, &current, NULL, error))
    return EXIT_ERROR;
  const char *name = named.session->name;
  if (!current.record) {
    if (named.session->conclusion)
      error_set(error, "the search has ended; see bisectctl session show %s, or undo %s", name,
                name);
    else
      error_set(error,
                "no trial is open here; to open one, run: eval \"$(bisectctl session env %s)\"",
                name);
    return EXIT_ERROR;
  }
  if (!by_hand_judge(&current, verdict, error))
    return EXIT_ERROR;
  cli_remark("Trial %u is %s.", current.record->number, progress_verdict_name(verdict));
  return advance(&named, &current, error) ? EXIT_DONE : EXIT_ERROR;
}

int cmd_good(invocation *call, GError **error) {
  return give_verdict(call, PB_(VERDICT__VERDICT_GOOD), error);
}

int cmd_bad(invocation *call, GError **error) {
  return give_verdict(call, PB_(VERDICT__VERDICT_BAD), error);
}

int cmd_skip(invocation *call, GError **error) {
  return give_verdict(call, PB_(VERDICT__VERDICT_SKIP), error);
}

/* With several drivers, trials do not finish in the order of their numbers. Returns 0 for none. */
static uint32_t latest_judged(const GPtrArray *trials) {
  const PB(Trial) *latest = NULL;
  for (guint i = 0; i < trials->len; i++) {
    const PB(Trial) *next = trials->pdata[i];
    bool was_judged =
        next->state == PB_(TRIAL__STATE__STATE_FINISHED) && next->verdict && !next->reused_from;
    if (was_judged && (!latest || next->finish_order >= latest->finish_order))
      latest = next;
  }
  return latest ? latest->number : 0;
}

/* Undoing a verdict also ends the trials that rest on it. The arrays list all the session's trials,
 * before and after. `own` is this tree's open trial, which needs no mention, or NULL. */
static void tell_what_else_ended(const GPtrArray *before, const GPtrArray *after,
                                 const PB(Trial) *undone, const PB(Trial) *own) {
  for (guint i = 0; i < after->len; i++) {
    const PB(Trial) *now = after->pdata[i];
    const PB(Trial) *earlier = i < before->len ? before->pdata[i] : NULL;
    bool unchanged = earlier && earlier->state == now->state;
    bool is_own = own && now->number == own->number;
    if (unchanged || is_own || now->number == undone->number)
      continue;
    if (now->state == PB_(TRIAL__STATE__STATE_RETRACTED))
      cli_remark("Trial %u finished after it%s, and is retracted too.", now->number,
                 now->tested ? "" : " without a test");
    else if (now->state == PB_(TRIAL__STATE__STATE_ABANDONED))
      cli_remark("Trial %u was still open, and is abandoned.", now->number);
  }
}

static bool retract_latest(const named_session *named, const PB(Trial) *own, GError **error) {
  g_autoptr(GPtrArray) before = connection_list_trials(named->daemon, named->session->name, error);
  if (!before)
    return false;
  PB(UndoVerdictRequest) request = PB_(UNDO_VERDICT_REQUEST__INIT);
  request.session = named->session->name;
  /* By number, so that a call that is sent again retracts no second verdict. */
  request.number = latest_judged(before);
  AUTO_MESSAGE PB(Trial) *undone = connection_call(named->daemon, "UndoVerdict", &request, error);
  if (!undone)
    return false;
  cli_remark("The verdict of trial %u is retracted.", undone->number);
  g_autoptr(GPtrArray) after = connection_list_trials(named->daemon, named->session->name, error);
  if (after)
    tell_what_else_ended(before, after, undone, own);
  return after != NULL;
}

int cmd_undo(invocation *call, GError **error) {
  g_auto(named_session) named = {0};
  g_auto(local_trial) current = {0};
  if (!named_session_open(&named, call, NULL, error))
    return EXIT_ERROR;
  g_autoptr(work_tree) tree = tree_find(named.session);
  bool by_hand = tree && tree->state->by_hand;
  if (by_hand && !by_hand_attach(&named, &current, NULL, error))
    return EXIT_ERROR;

  if (!retract_latest(&named, current.record, error))
    return EXIT_ERROR;
  if (by_hand)
    return advance(&named, &current, error) ? EXIT_DONE : EXIT_ERROR;
  cli_remark("Next: bisectctl run --session %s, with the same options, goes on from there.",
             named.session->name);
  return EXIT_DONE;
}

int cmd_limit(invocation *call, GError **error) {
  g_auto(named_session) named = {0};
  g_auto(local_trial) current = {0};
  PB(StartTrialRequest) request = PB_(START_TRIAL_REQUEST__INIT);
  request.want_case = PB_(START_TRIAL_REQUEST__WANT_LIMIT);
  if (!named_session_open(&named, call, NULL, error))
    return EXIT_ERROR;
  if (!g_ascii_string_to_unsigned(call->operands[1], 10, 0, UINT64_MAX, &request.limit, NULL)) {
    error_set(error, "the limit must be a number of steps, not '%s'", call->operands[1]);
    return EXIT_ERROR;
  }
  if (!by_hand_attach(&named, &current, NULL, error) ||
      !by_hand_advance(&named, &current, &request, error))
    return EXIT_ERROR;
  if (!tree_is_in_environment(named.tree))
    cli_remark(
        "This shell's builds are not in the session yet: eval \"$(bisectctl session env %s)\"",
        named.session->name);
  return EXIT_DONE;
}
