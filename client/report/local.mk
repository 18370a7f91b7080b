noinst_LTLIBRARIES += libhtml.la
libhtml_la_SOURCES = client/report/html.c client/report/html.h
libhtml_la_LIBADD = -lm

bisectctl_SOURCES += \
	client/report/bundle.c client/report/bundle.h \
	client/report/destination.c client/report/destination.h \
	client/report/difference.c client/report/difference.h \
	client/report/document.c client/report/document.h \
	client/report/evidence.c client/report/evidence.h \
	client/report/experiment.c client/report/experiment.h \
	client/report/history.c client/report/history.h \
	client/report/own_fault.c client/report/own_fault.h \
	client/report/pass_replay.c client/report/pass_replay.h \
	client/report/recipe.c client/report/recipe.h \
	client/report/reproducer.c client/report/reproducer.h \
	client/report/revisit.c client/report/revisit.h \
	client/report/sanitizer.c client/report/sanitizer.h \
	client/report/secrets.c client/report/secrets.h \
	client/report/snapshot.c client/report/snapshot.h \
	client/report/stock_check.c client/report/stock_check.h \
	client/report/workaround.c client/report/workaround.h \
	client/report/workbench.c client/report/workbench.h \
	client/report/write_up.c client/report/write_up.h
bisectctl_LDADD += libhtml.la
