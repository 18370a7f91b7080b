libsearch_la_SOURCES += \
	daemon/bisection/bayes.c daemon/bisection/bayes.h \
	daemon/bisection/confirm.c daemon/bisection/confirm.h \
	daemon/bisection/input.h \
	daemon/bisection/narrow.c daemon/bisection/narrow.h \
	daemon/bisection/outlook.c daemon/bisection/outlook.h \
	daemon/bisection/pipeline_prior.c daemon/bisection/pipeline_prior.h \
	daemon/bisection/space.c daemon/bisection/space.h \
	daemon/bisection/state.c daemon/bisection/state.h
