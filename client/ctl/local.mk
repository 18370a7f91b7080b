bin_PROGRAMS += bisectctl
bisectctl_SOURCES = \
	client/ctl/account.c client/ctl/account.h \
	client/ctl/actions.c client/ctl/actions.h \
	client/ctl/authority.c client/ctl/authority.h \
	client/ctl/backdate.c client/ctl/backdate.h \
	client/ctl/build_tools.c client/ctl/build_tools.h \
	client/ctl/by_hand.c client/ctl/by_hand.h \
	client/ctl/capture.c client/ctl/capture.h \
	client/ctl/certificate.c client/ctl/certificate.h \
	client/ctl/cli.c client/ctl/cli.h \
	client/ctl/cmd_by_hand.c \
	client/ctl/cmd_counter.c \
	client/ctl/cmd_dump.c \
	client/ctl/cmd_log.c \
	client/ctl/cmd_pki.c \
	client/ctl/cmd_report.c \
	client/ctl/cmd_run.c \
	client/ctl/cmd_session.c \
	client/ctl/cmd_share.c \
	client/ctl/cmd_steps.c \
	client/ctl/cmd_watch.c \
	client/ctl/commands.h \
	client/ctl/connection.c client/ctl/connection.h \
	client/ctl/coverage.c client/ctl/coverage.h \
	client/ctl/culprit.c client/ctl/culprit.h \
	client/ctl/disk_full.c client/ctl/disk_full.h \
	client/ctl/driver.c client/ctl/driver.h \
	client/ctl/file_watch.c client/ctl/file_watch.h \
	client/ctl/gcc_advice.c client/ctl/gcc_advice.h \
	client/ctl/cmd_doctor.c client/ctl/rehearsal.c client/ctl/rehearsal.h \
	client/ctl/generators.c client/ctl/generators.h \
	client/ctl/jobs.c client/ctl/jobs.h \
	client/ctl/judge.c client/ctl/judge.h \
	client/ctl/lease.c client/ctl/lease.h \
	client/ctl/link_source.c client/ctl/link_source.h \
	client/ctl/main.c \
	client/ctl/mender.c client/ctl/mender.h \
	client/ctl/output_digest.c client/ctl/output_digest.h \
	client/ctl/outputs.c client/ctl/outputs.h \
	client/ctl/private_daemon.c client/ctl/private_daemon.h \
	client/ctl/process.c client/ctl/process.h \
	client/ctl/progress.c client/ctl/progress.h \
	client/ctl/replay.c client/ctl/replay.h \
	client/ctl/result.c client/ctl/result.h \
	client/ctl/result_json.c \
	client/ctl/result_text.c \
	client/ctl/run_list.c client/ctl/run_list.h \
	client/ctl/search_options.c client/ctl/search_options.h \
	client/ctl/sources.c client/ctl/sources.h \
	client/ctl/stale.c client/ctl/stale.h \
	client/ctl/steps.c client/ctl/steps.h \
	client/ctl/stock_options.c client/ctl/stock_options.h \
	client/ctl/subject.c client/ctl/subject.h \
	client/ctl/supervisor.c client/ctl/supervisor.h \
	client/ctl/surroundings.c client/ctl/surroundings.h \
	client/ctl/suspects.c client/ctl/suspects.h \
	client/ctl/test_memory.c client/ctl/test_memory.h \
	client/ctl/test_run.c client/ctl/test_run.h \
	client/ctl/test_use.c client/ctl/test_use.h \
	client/ctl/transformation.c client/ctl/transformation.h \
	client/ctl/tree.c client/ctl/tree.h \
	client/ctl/trial.c client/ctl/trial.h \
	client/ctl/trust.c client/ctl/trust.h
bisectctl_CPPFLAGS = $(AM_CPPFLAGS) -DSYSTEM_ADDRESS='"unix:$(runstatedir)/bisectd/bisectd.sock"'
bisectctl_LDADD = libclient.la libchannel.la $(JANSSON_LIBS) $(OPENSSL_LIBS) -liberty -lm
