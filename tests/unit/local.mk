check_LTLIBRARIES += libunit.la
libunit_la_SOURCES = tests/unit/unit.c tests/unit/unit.h
libunit_la_LIBADD = $(CUNIT_LIBS)

check_PROGRAMS += tests/unit/text
TESTS += tests/unit/text
tests_unit_text_LDADD = libunit.la libsupport.la
