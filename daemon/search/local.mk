noinst_LTLIBRARIES += libsearch.la
libsearch_la_SOURCES = \
	daemon/search/boundary_search.c daemon/search/boundary_search.h \
	daemon/search/boundary_step.c daemon/search/boundary_step.h \
	daemon/search/common_cause.c daemon/search/common_cause.h \
	daemon/search/descend.c daemon/search/descend.h \
	daemon/search/drift.c daemon/search/drift.h \
	daemon/search/file_culprit.c daemon/search/file_culprit.h \
	daemon/search/file_set.c daemon/search/file_set.h \
	daemon/search/file_subsets.c daemon/search/file_subsets.h \
	daemon/search/locate.c daemon/search/locate.h \
	daemon/search/min_limit_report.c daemon/search/min_limit_report.h \
	daemon/search/minimize.c daemon/search/minimize.h \
	daemon/search/no_culprit.c daemon/search/no_culprit.h \
	daemon/search/search.c daemon/search/search.h \
	daemon/search/sequence_search.c daemon/search/sequence_search.h \
	daemon/search/step_subsets.c daemon/search/step_subsets.h \
	daemon/search/test_notes.c daemon/search/test_notes.h \
	daemon/search/unjudged_range.c daemon/search/unjudged_range.h
libsearch_la_LIBADD = libplan.la -lm
