libclient_la_SOURCES += \
	client/compiler/gcc/attempt.c client/compiler/gcc/attempt.h \
	client/compiler/gcc/dialect.c client/compiler/gcc/dialect.h \
	client/compiler/gcc/examine.c client/compiler/gcc/examine.h \
	client/compiler/gcc/family.c \
	client/compiler/gcc/flags.c client/compiler/gcc/flags.h \
	client/compiler/gcc/front_end_code.c client/compiler/gcc/front_end_code.h \
	client/compiler/gcc/link.c client/compiler/gcc/link.h \
	client/compiler/gcc/memory_file.c client/compiler/gcc/memory_file.h \
	client/compiler/gcc/passes.c client/compiler/gcc/passes.h \
	client/compiler/gcc/probe.c client/compiler/gcc/probe.h \
	client/compiler/gcc/steps.c client/compiler/gcc/steps.h \
	client/compiler/gcc/stock.c client/compiler/gcc/stock.h \
	client/compiler/gcc/stop.c client/compiler/gcc/stop.h
