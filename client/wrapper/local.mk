pkglibexec_PROGRAMS += bisect-wrapper
bisect_wrapper_SOURCES = \
	client/wrapper/alone.c client/wrapper/alone.h \
	client/wrapper/by_function.c client/wrapper/by_function.h \
	client/wrapper/compile.c client/wrapper/compile.h \
	client/wrapper/cross_checks.c client/wrapper/cross_checks.h \
	client/wrapper/distcc.c client/wrapper/distcc.h \
	client/wrapper/experiment.c client/wrapper/experiment.h \
	client/wrapper/fortran_modules.c client/wrapper/fortran_modules.h \
	client/wrapper/held.c client/wrapper/held.h \
	client/wrapper/link.c client/wrapper/link.h \
	client/wrapper/main.c \
	client/wrapper/own_compile.c client/wrapper/own_compile.h \
	client/wrapper/saved_links.c client/wrapper/saved_links.h \
	client/wrapper/saved_outputs.c client/wrapper/saved_outputs.h \
	client/wrapper/shim.c client/wrapper/shim.h \
	client/wrapper/split.c client/wrapper/split.h \
	client/wrapper/ticket.c client/wrapper/ticket.h \
	client/wrapper/toolchains.c client/wrapper/toolchains.h \
	client/wrapper/trace.c client/wrapper/trace.h \
	client/wrapper/unknown_program.c client/wrapper/unknown_program.h \
	client/wrapper/worker.c client/wrapper/worker.h
bisect_wrapper_LDADD = libclient.la
