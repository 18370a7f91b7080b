libctl_la_SOURCES += \
	client/ctl/activity/activity.c client/ctl/activity/activity.h \
	client/ctl/activity/address_space.c client/ctl/activity/address_space.h \
	client/ctl/activity/code_file.c client/ctl/activity/code_file.h \
	client/ctl/activity/entries.c client/ctl/activity/entries.h \
	client/ctl/activity/hazards.c client/ctl/activity/hazards.h \
	client/ctl/activity/proc_files.c client/ctl/activity/proc_files.h \
	client/ctl/activity/processor.c client/ctl/activity/processor.h \
	client/ctl/activity/stack.c client/ctl/activity/stack.h \
	client/ctl/activity/tracer.c client/ctl/activity/tracer.h
