# All but main.c is a library, which the unit tests link too.
reduce_sources = \
	client/reduce/in_project.c client/reduce/in_project.h \
	client/reduce/reduce.c client/reduce/reduce.h

include client/reduce/shrink/local.mk
include client/reduce/interest/local.mk
include client/reduce/replay/local.mk
include client/reduce/record/local.mk
include client/reduce/source/local.mk
include client/reduce/base/local.mk

if HAVE_LIBCLANG
noinst_LTLIBRARIES += libverdict.la libreduce.la
libverdict_la_SOURCES = $(verdict_sources)
libreduce_la_SOURCES = $(reduce_sources)
nodist_libreduce_la_SOURCES = $(runtime_texts)
libreduce_la_CPPFLAGS = $(AM_CPPFLAGS) $(LIBCLANG_CFLAGS)
libreduce_la_LIBADD = libverdict.la libctl.la $(LIBCLANG_LIBS)

pkglibexec_PROGRAMS += bisect-reduce
bisect_reduce_SOURCES = client/reduce/main.c
bisect_reduce_LDADD = libreduce.la

pkglibexec_PROGRAMS += bisect-interest
bisect_interest_SOURCES = client/reduce/interest/main.c
bisect_interest_LDADD = libverdict.la libctl.la
endif
