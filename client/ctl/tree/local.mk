libctl_la_SOURCES += \
	client/ctl/tree/action_log.c client/ctl/tree/action_log.h \
	client/ctl/tree/backdate.c client/ctl/tree/backdate.h \
	client/ctl/tree/build_tools.c client/ctl/tree/build_tools.h \
	client/ctl/tree/census_sources.c client/ctl/tree/census_sources.h \
	client/ctl/tree/environment.c client/ctl/tree/environment.h \
	client/ctl/tree/jobs.c client/ctl/tree/jobs.h \
	client/ctl/tree/link_source.c client/ctl/tree/link_source.h \
	client/ctl/tree/outputs.c client/ctl/tree/outputs.h \
	client/ctl/tree/removal.c client/ctl/tree/removal.h \
	client/ctl/tree/stale.c client/ctl/tree/stale.h \
	client/ctl/tree/tainted.c client/ctl/tree/tainted.h \
	client/ctl/tree/tree.c client/ctl/tree/tree.h \
	client/ctl/tree/tree_baseline.c client/ctl/tree/tree_baseline.h
