libctl_la_SOURCES += \
	client/ctl/diagnose/aside_plan.c client/ctl/diagnose/aside_plan.h \
	client/ctl/diagnose/code_diff.c client/ctl/diagnose/code_diff.h \
	client/ctl/diagnose/copies.c client/ctl/diagnose/copies.h \
	client/ctl/diagnose/draft.c client/ctl/diagnose/draft.h \
	client/ctl/diagnose/experiment.c client/ctl/diagnose/experiment.h \
	client/ctl/diagnose/output_folder.c client/ctl/diagnose/output_folder.h \
	client/ctl/diagnose/standalone.c client/ctl/diagnose/standalone.h \
	client/ctl/diagnose/standalone_link.c client/ctl/diagnose/standalone_link.h \
	client/ctl/diagnose/step_dump.c client/ctl/diagnose/step_dump.h \
	client/ctl/diagnose/stock_check.c client/ctl/diagnose/stock_check.h \
	client/ctl/diagnose/workaround.c client/ctl/diagnose/workaround.h
