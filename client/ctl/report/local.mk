libctl_la_SOURCES += \
	client/ctl/report/bundle.c client/ctl/report/bundle.h \
	client/ctl/report/cause_report.c client/ctl/report/cause_report.h \
	client/ctl/report/difference_files.c client/ctl/report/difference_files.h \
	client/ctl/report/document.c client/ctl/report/document.h \
	client/ctl/report/findings.c client/ctl/report/findings.h \
	client/ctl/report/html.c client/ctl/report/html.h \
	client/ctl/report/pass_replay.c client/ctl/report/pass_replay.h \
	client/ctl/report/reduce_options.c client/ctl/report/reduce_options.h \
	client/ctl/report/reduction.c client/ctl/report/reduction.h \
	client/ctl/report/reduction_files.c client/ctl/report/reduction_files.h \
	client/ctl/report/reopened_session.c client/ctl/report/reopened_session.h \
	client/ctl/report/report_text.c client/ctl/report/report_text.h \
	client/ctl/report/reproducer.c client/ctl/report/reproducer.h \
	client/ctl/report/search_history.c client/ctl/report/search_history.h
