noinst_LTLIBRARIES += libdaemon.la
libdaemon_la_SOURCES = \
	daemon/agreement.c daemon/agreement.h \
	daemon/answer.c daemon/answer.h \
	daemon/listener.c daemon/listener.h \
	daemon/open_pipeline.c daemon/open_pipeline.h \
	daemon/quota.h \
	daemon/registry.c daemon/registry.h \
	daemon/reports.c daemon/reports.h \
	daemon/request.c daemon/request.h \
	daemon/rpc.h daemon/rpc_compilers.c daemon/rpc_sessions.c daemon/rpc_start.c daemon/rpc_trials.c \
	daemon/session.c daemon/session.h \
	daemon/statements.c daemon/statements.h \
	daemon/status.c daemon/status.h \
	daemon/store.c daemon/store.h \
	daemon/trial.c daemon/trial.h \
	daemon/validate.c daemon/validate.h
libdaemon_la_LIBADD = libsearch.la libsupport.la $(EVENT_LIBS) $(SQLITE_LIBS) $(OPENSSL_LIBS)

bin_PROGRAMS += bisectd
bisectd_SOURCES = daemon/main.c daemon/server.c daemon/server.h daemon/service.c daemon/service.h
bisectd_CPPFLAGS = $(AM_CPPFLAGS) -DSYSTEM_ADDRESS='"unix:$(runstatedir)/bisectd/bisectd.sock"' \
	-DSYSTEM_STATE_DIR='"$(localstatedir)/lib/bisectd"'
bisectd_LDADD = libdaemon.la $(GRPC_LIBS)
