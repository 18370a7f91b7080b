bisectctl_SOURCES = \
	client/ctl/commands/by_hand.c client/ctl/commands/by_hand.h \
	client/ctl/commands/cmd_audit.c \
	client/ctl/commands/cmd_by_hand.c \
	client/ctl/commands/cmd_counter.c \
	client/ctl/commands/cmd_doctor.c \
	client/ctl/commands/cmd_dump.c \
	client/ctl/commands/cmd_log.c \
	client/ctl/commands/cmd_pki.c \
	client/ctl/commands/cmd_report.c \
	client/ctl/commands/cmd_run.c \
	client/ctl/commands/cmd_session.c \
	client/ctl/commands/cmd_share.c \
	client/ctl/commands/cmd_steps.c \
	client/ctl/commands/cmd_watch.c \
	client/ctl/commands/commands.h \
	client/ctl/commands/main.c \
	client/ctl/commands/scratch_session.c client/ctl/commands/scratch_session.h \
	client/ctl/commands/search_options.c client/ctl/commands/search_options.h \
	client/ctl/commands/steps.c client/ctl/commands/steps.h
