libctl_la_SOURCES += \
	client/ctl/base/capture.c client/ctl/base/capture.h \
	client/ctl/base/cli.c client/ctl/base/cli.h \
	client/ctl/base/connection.c client/ctl/base/connection.h \
	client/ctl/base/descendants.c client/ctl/base/descendants.h \
	client/ctl/base/installed_compilers.c client/ctl/base/installed_compilers.h \
	client/ctl/base/output_digest.c client/ctl/base/output_digest.h \
	client/ctl/base/private_daemon.c client/ctl/base/private_daemon.h \
	client/ctl/base/process.c client/ctl/base/process.h \
	client/ctl/base/secrets.c client/ctl/base/secrets.h \
	client/ctl/base/supervisor.c client/ctl/base/supervisor.h
