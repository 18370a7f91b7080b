libctl_la_SOURCES += \
	client/ctl/judge/judge.c client/ctl/judge/judge.h \
	client/ctl/judge/kind_build.c \
	client/ctl/judge/kind_command.c \
	client/ctl/judge/kind_compare.c \
	client/ctl/judge/obstacles.c client/ctl/judge/obstacles.h \
	client/ctl/judge/sanitizer_reports.c client/ctl/judge/sanitizer_reports.h \
	client/ctl/judge/sightings.c client/ctl/judge/sightings.h \
	client/ctl/judge/test_kind.h \
	client/ctl/judge/test_kinds.c client/ctl/judge/test_kinds.h client/ctl/judge/test_kinds.def \
	client/ctl/judge/test_run.c client/ctl/judge/test_run.h \
	client/ctl/judge/verdict.c client/ctl/judge/verdict.h
