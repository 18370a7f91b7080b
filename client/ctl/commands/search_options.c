#include "client/ctl/commands/search_options.h"

#include "client/ctl/result/result.h"
#include "client/ctl/tree/tree_baseline.h"

/* Adds the baseline's options to `entries`, and parses the command line. */
static bool parse_with_baseline(invocation *call, GArray *entries, PB(Options) *options,
                                GError **error) {
  g_auto(GStrv) compilers = NULL;
  g_auto(GStrv) flags = NULL;
  const GOptionEntry baseline[] = {
      {"good-compiler", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &compilers,
       "The test passes when this compiler builds the program", "CC"},
      {"good-flags", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags,
       "The test passes when these flags follow the build's (repeatable)", "FLAGS"},
  };
  g_array_append_vals(entries, baseline, G_N_ELEMENTS(baseline));
  return cli_parse(call, (const GOptionEntry *)entries->data, error) &&
         tree_baseline_spell_options(compilers, flags, options, error) &&
         tree_baseline_check(options, error);
}

PB(Options) *search_options_parse_baseline(invocation *call, GError **error) {
  AUTO_MESSAGE PB(Options) *options = message_new(&bisect__v1__options__descriptor);
  g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  return parse_with_baseline(call, entries, options, error) ? g_steal_pointer(&options) : NULL;
}

PB(Options) *search_options_parse(invocation *call, const GOptionEntry *own, GError **error) {
  g_auto(GStrv) keep = NULL;
  g_auto(GStrv) only = NULL;
  g_auto(GStrv) rules = NULL;
  AUTO_MESSAGE PB(Options) *options = message_new(&bisect__v1__options__descriptor);
  options->diagnosis = true;
  const GOptionEntry shared[] = {
      {"keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &keep, "Never skip this pass (repeatable)",
       "PASS"},
      {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only, "Consider only this pass (repeatable)",
       "PASS"},
      {"flaky", 0, 0, G_OPTION_ARG_NONE, &options->flaky, "The test shows the bug only at times",
       NULL},
      {"all", 0, 0, G_OPTION_ARG_NONE, &options->all, "Go on to find further, independent bugs",
       NULL},
      {"minimize", 0, 0, G_OPTION_ARG_NONE, &options->minimize,
       "Find a minimal chain of steps that fails", NULL},
      {"no-descent", 0, 0, G_OPTION_ARG_NONE, &options->no_descent,
       "Stop at the step, without looking inside it", NULL},
      {"no-diagnosis", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->diagnosis,
       "Stop at the culprit, without looking for the cause", NULL},
      {"disable-rule", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rules,
       "Refuse every guarded transformation by this rule (repeatable)", "RULE"},
  };
  g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  for (; own && own->long_name; own++)
    g_array_append_vals(entries, own, 1);
  g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
  if (!parse_with_baseline(call, entries, options, error))
    return NULL;
  for (char **pass = keep; pass && *pass; pass++)
    MESSAGE_APPEND(options, keep, bytes_copy(bytes_of(*pass)));
  for (char **pass = only; pass && *pass; pass++)
    MESSAGE_APPEND(options, only, bytes_copy(bytes_of(*pass)));
  for (char **rule = rules; rule && *rule; rule++)
    MESSAGE_APPEND(options, disabled_rules, bytes_copy(bytes_of(*rule)));
  return g_steal_pointer(&options);
}

PB(Session) *search_options_create(daemon_connection *daemon, const char *name,
                                   PB(Options) *options, bool join, GError **error) {
  g_autofree char *token = g_uuid_string_random();
  PB(CreateSessionRequest) request = PB_(CREATE_SESSION_REQUEST__INIT);
  request.name = (char *)name;
  request.options = options;
  request.join = join;
  request.token = token;
  AUTO_MESSAGE PB(Session) *session = connection_call(daemon, "CreateSession", &request, error);
  return session && result_check(session, error) ? g_steal_pointer(&session) : NULL;
}
