/* bisectctl watch */
#include <inttypes.h>
#include <stdio.h>

#include "client/ctl/commands/commands.h"
#include "client/ctl/driver/progress.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/named_session.h"
#include "client/ctl/result/result.h"
#include "lib/support/text.h"

typedef struct watch_command {
  /* Its `after` moves on with each event, so a call that is made again leaves no gap. */
  PB(WatchRequest) request;
  /* The watch ends at the first conclusion whose number is at least `last_conclusion`, or at the
   * first other event whose number is at least `last_event`. */
  uint64_t last_conclusion;
  uint64_t last_event;
} watch_command;

static char *describe_trial(const PB(Trial) *record) {
  g_autofree char *name =
      record->number ? g_strdup_printf("trial %u", record->number) : g_strdup("extra build");
  if (record->state == PB_(TRIAL__STATE__STATE_OPEN))
    return g_strdup_printf("%s started: %.*s", name, BYTES_ARG(record->description));
  g_autofree char *result = progress_describe_result(record);
  return g_strdup_printf("%s %s", name, result);
}

static char *describe_conclusion(PB(Conclusion) *conclusion) {
  PB(Session) concluded = PB_(SESSION__INIT);
  concluded.conclusion = conclusion;
  GString *text = g_string_new(result_status(&concluded));
  for (size_t i = 0; i < conclusion->n_culprits; i++) {
    const PB(Culprit) *culprit = conclusion->culprits[i];
    if (!culprit->pipeline || !culprit->step || !culprit->step->id)
      continue;
    g_autofree char *title = culprit_heading(culprit);
    g_string_append_printf(text, "%s %s%s%.*s", i ? ";" : "", title,
                           culprit_is_links(culprit) ? "" : " in ",
                           BYTES_ARG(culprit->pipeline->source));
  }
  return g_string_free(text, FALSE);
}

static char *describe(const PB(Event) *event) {
  if (event->trial)
    return describe_trial(event->trial);
  if (event->conclusion)
    return describe_conclusion(event->conclusion);
  return g_strdup(event->kind == PB_(EVENT__KIND__KIND_CREATED) ? "session created" : "other");
}

static bool on_event(void *context, const ProtobufCMessage *message) {
  watch_command *self = context;
  const PB(Event) *event = (const PB(Event) *)message;
  self->request.after = event->sequence;
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(event->time);
  g_autofree char *date = time ? g_date_time_format(time, "%F %T") : NULL;
  g_autofree char *words = describe(event);
  /* A name with a newline must not pass for an event of its own. */
  g_autofree char *line = text_printable(bytes_of(words));
  cli_print("%" PRIu64 " %s %s", event->sequence, date ?: "?", line);
  return fflush(stdout) == 0 &&
         event->sequence < (event->conclusion ? self->last_conclusion : self->last_event);
}

int cmd_watch(invocation *call, GError **error) {
  gint64 after = 0;
  gboolean follow = false;
  const GOptionEntry options[] = {
      {"after", 0, 0, G_OPTION_ARG_INT64, &after, "Begin after the event with this number", "N"},
      {"follow", 0, 0, G_OPTION_ARG_NONE, &follow, "Go on after the answer", NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_auto(named_session) named = {0};
  if (!named_session_open(&named, call, options, error))
    return EXIT_ERROR;
  if (after < 0) {
    error_set(error, "--after takes a number from 0");
    return EXIT_ERROR;
  }
  watch_command self = {PB_(WATCH_REQUEST__INIT), UINT64_MAX, UINT64_MAX};
  self.request.session = named.session->name;
  self.request.session_id = named.session->id;
  self.request.after = (uint64_t)after;
  /* A conclusion among the past events may have been undone since, so it does not end the watch. */
  if (!follow)
    self.last_conclusion = named.session->events;
  if (!follow && named.session->conclusion)
    self.last_event = named.session->events;
  if (self.request.after == self.last_event)
    return EXIT_DONE;
  return connection_stream(named.daemon, "Watch", &self.request, on_event, &self, error)
             ? EXIT_DONE
             : EXIT_ERROR;
}
