libclient_la_SOURCES += \
	client/compiler/adapter.c client/compiler/adapter.h \
	client/compiler/adapter_cache.c client/compiler/adapter_cache.h \
	client/compiler/adapter_kit.c client/compiler/adapter_kit.h \
	client/compiler/adapter_request.h \
	client/compiler/baseline.c client/compiler/baseline.h \
	client/compiler/by_file.c client/compiler/by_file.h \
	client/compiler/evaluation.c client/compiler/evaluation.h \
	client/compiler/examine.c client/compiler/examine.h \
	client/compiler/family.c client/compiler/family.h \
	client/compiler/compiler.c client/compiler/compiler.h \
	client/compiler/large_compile.c client/compiler/large_compile.h \
	client/compiler/precompiled.c client/compiler/precompiled.h \
	client/compiler/recognise.c client/compiler/recognise.h \
	client/compiler/siblings.c client/compiler/siblings.h \
	client/compiler/stock.c client/compiler/stock.h \
	client/compiler/stock_flags.c client/compiler/stock_flags.h

include client/compiler/llvm/local.mk
include client/compiler/gcc/local.mk
include client/compiler/rustc/local.mk
include client/compiler/other/local.mk

# The preload library links this alone.
noinst_LTLIBRARIES += libtools.la
libtools_la_SOURCES = client/compiler/tools.c client/compiler/tools.h client/compiler/families.def
libtools_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
