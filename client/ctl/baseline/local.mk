libctl_la_SOURCES += \
	client/ctl/baseline/difference.c client/ctl/baseline/difference.h
