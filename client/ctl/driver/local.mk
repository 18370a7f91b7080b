libctl_la_SOURCES += \
	client/ctl/driver/builder.c client/ctl/driver/builder.h \
	client/ctl/driver/cleanup_process.c client/ctl/driver/cleanup_process.h \
	client/ctl/driver/driver.c client/ctl/driver/driver.h \
	client/ctl/driver/lease.c client/ctl/driver/lease.h \
	client/ctl/driver/monitor.c client/ctl/driver/monitor.h \
	client/ctl/driver/progress.c client/ctl/driver/progress.h \
	client/ctl/driver/time_left.c client/ctl/driver/time_left.h
