pkglibexec_PROGRAMS += bisect-wrapper
bisect_wrapper_SOURCES = \
	client/wrapper/call.c client/wrapper/call.h \
	client/wrapper/compile.c \
	client/wrapper/compiler.c client/wrapper/compiler.h \
	client/wrapper/distcc.c client/wrapper/distcc.h \
	client/wrapper/examine.c client/wrapper/examine.h \
	client/wrapper/gcc_link.c client/wrapper/gcc_link.h \
	client/wrapper/link.c \
	client/wrapper/llvm_link.c client/wrapper/llvm_link.h \
	client/wrapper/llvm_step.c \
	client/wrapper/llvm_tool.c client/wrapper/llvm_tool.h \
	client/wrapper/main.c \
	client/wrapper/naming.c client/wrapper/naming.h \
	client/wrapper/producers.c client/wrapper/producers.h \
	client/wrapper/rust.c \
	client/wrapper/rust_command.c client/wrapper/rust_command.h \
	client/wrapper/saved.c client/wrapper/saved.h \
	client/wrapper/split.c client/wrapper/split.h \
	client/wrapper/trace.c client/wrapper/trace.h \
	client/wrapper/warnings.c client/wrapper/warnings.h \
	client/wrapper/worker.c client/wrapper/worker.h
bisect_wrapper_LDADD = libclient.la -liberty

pkglib_LTLIBRARIES += preload.la
preload_la_SOURCES = \
	client/wrapper/preload.c client/wrapper/preload.h \
	client/wrapper/preload_environment.c client/wrapper/preload_environment.h \
	client/wrapper/preload_runs.c client/wrapper/preload_runs.h
preload_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
preload_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -shared
preload_la_LIBADD = libtools.la

pkglib_LTLIBRARIES += trace.la
trace_la_SOURCES = client/wrapper/trace_library.c client/wrapper/trace_format.h
trace_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -shared
