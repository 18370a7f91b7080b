noinst_LTLIBRARIES += libsearch.la
libsearch_la_SOURCES = \
	daemon/search/census.c daemon/search/census.h \
	daemon/search/detail.c daemon/search/detail.h \
	daemon/search/plan.c daemon/search/plan.h \
	daemon/search/search.h
libsearch_la_LIBADD = libsupport.la -lm
