noinst_LTLIBRARIES += libhtml.la
libhtml_la_SOURCES = client/report/html.c client/report/html.h
libhtml_la_LIBADD = -lm

bisectctl_LDADD += libhtml.la
