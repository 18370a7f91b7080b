noinst_LTLIBRARIES += libdaemon.la
libdaemon_la_SOURCES = \
	daemon/agreement.c daemon/agreement.h \
	daemon/answer.c daemon/answer.h \
	daemon/audit_totals.c daemon/audit_totals.h \
	daemon/caller.h \
	daemon/counters.c daemon/counters.h \
	daemon/events.c daemon/events.h \
	daemon/handover.h \
	daemon/health.c daemon/health.h \
	daemon/open_pipeline.c daemon/open_pipeline.h \
	daemon/quota.c daemon/quota.h \
	daemon/registry.c daemon/registry.h \
	daemon/reports.c daemon/reports.h \
	daemon/request.c daemon/request.h \
	daemon/rpc.h daemon/rpc_audits.c daemon/rpc_compilers.c daemon/rpc_counters.c \
	daemon/rpc_listings.c daemon/rpc_sessions.c daemon/rpc_sharing.c daemon/rpc_start.c \
	daemon/rpc_stock_checks.c daemon/rpc_trials.c \
	daemon/service.c daemon/service.h \
	daemon/session.c daemon/session.h \
	daemon/spelling.c daemon/spelling.h \
	daemon/statements.c daemon/statements.h \
	daemon/status.c daemon/status.h \
	daemon/store.c daemon/store.h \
	daemon/trial.c daemon/trial.h \
	daemon/validate.c daemon/validate.h \
	daemon/watch.c daemon/watch.h
libdaemon_la_LIBADD = libhealth.la libsearch.la libsupport.la $(EVENT_LIBS) $(SQLITE_LIBS) $(OPENSSL_LIBS)

bin_PROGRAMS += bisectd
bisectd_SOURCES = \
	daemon/doors.c daemon/doors.h \
	daemon/listener.c daemon/listener.h \
	daemon/main.c \
	daemon/metrics.c daemon/metrics.h \
	daemon/program.c daemon/program.h \
	daemon/server.c daemon/server.h \
	daemon/settings.c daemon/settings.h \
	daemon/socket_set.c daemon/socket_set.h \
	daemon/trust.c daemon/trust.h \
	daemon/tunnel.c daemon/tunnel.h
bisectd_CPPFLAGS = $(AM_CPPFLAGS) -DSYSTEM_ADDRESS='"unix:$(runstatedir)/bisectd/bisectd.sock"' \
	-DSYSTEM_STATE_DIR='"$(localstatedir)/lib/bisectd"'
bisectd_LDADD = libdaemon.la libchannel.la $(GRPC_LIBS) $(SYSTEMD_LIBS)
