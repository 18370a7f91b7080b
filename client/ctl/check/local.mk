libctl_la_SOURCES += \
	client/ctl/check/baseline_check.c client/ctl/check/baseline_check.h \
	client/ctl/check/build_check.c client/ctl/check/build_check.h \
	client/ctl/check/build_report.c client/ctl/check/build_report.h \
	client/ctl/check/coverage.c client/ctl/check/coverage.h \
	client/ctl/check/disk_full.c client/ctl/check/disk_full.h \
	client/ctl/check/job_check.c client/ctl/check/job_check.h \
	client/ctl/check/left_out.c client/ctl/check/left_out.h \
	client/ctl/check/probe_jobs.c client/ctl/check/probe_jobs.h \
	client/ctl/check/test_check.c client/ctl/check/test_check.h
