/* The commands, each in the cmd_ file of its name or group. main.c has their table. */
#ifndef CLIENT_CTL_COMMANDS_COMMANDS_H
#define CLIENT_CTL_COMMANDS_COMMANDS_H

#include "client/ctl/base/cli.h"

int cmd_run(invocation *call, GError **error);
int cmd_audit(invocation *call, GError **error);

int cmd_session_create(invocation *call, GError **error);
int cmd_session_list(invocation *call, GError **error);
int cmd_session_show(invocation *call, GError **error);
int cmd_session_reset(invocation *call, GError **error);
int cmd_session_delete(invocation *call, GError **error);

int cmd_session_env(invocation *call, GError **error);
int cmd_good(invocation *call, GError **error);
int cmd_bad(invocation *call, GError **error);
int cmd_skip(invocation *call, GError **error);
int cmd_undo(invocation *call, GError **error);
int cmd_limit(invocation *call, GError **error);

int cmd_doctor(invocation *call, GError **error);
int cmd_steps(invocation *call, GError **error);
int cmd_log(invocation *call, GError **error);
int cmd_dump(invocation *call, GError **error);
int cmd_report(invocation *call, GError **error);
int cmd_reduce(invocation *call, GError **error);

int cmd_session_share(invocation *call, GError **error);
int cmd_watch(invocation *call, GError **error);

int cmd_counter_next(invocation *call, GError **error);
int cmd_counter_show(invocation *call, GError **error);
int cmd_counter_limit(invocation *call, GError **error);

int cmd_pki_init(invocation *call, GError **error);
int cmd_pki_issue(invocation *call, GError **error);
int cmd_pki_revoke(invocation *call, GError **error);
int cmd_pki_list(invocation *call, GError **error);

#endif
