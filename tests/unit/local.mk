check_LTLIBRARIES += libunit.la
libunit_la_SOURCES = tests/unit/unit.c tests/unit/unit.h
libunit_la_LIBADD = $(CUNIT_LIBS)

check_PROGRAMS += tests/unit/text
TESTS += tests/unit/text
tests_unit_text_LDADD = libunit.la libsupport.la

check_PROGRAMS += tests/unit/channel_reply tests/unit/gate tests/unit/pipeline tests/unit/trial_file
TESTS += tests/unit/channel_reply tests/unit/gate tests/unit/pipeline tests/unit/trial_file
tests_unit_channel_reply_LDADD = libunit.la libchannel.la
tests_unit_gate_LDADD = libunit.la libcommon.la
tests_unit_pipeline_LDADD = libunit.la libbisect_core.la
tests_unit_trial_file_LDADD = libunit.la libbisect_core.la $(GLIB_LIBS)

check_PROGRAMS += tests/unit/store tests/unit/validate
TESTS += tests/unit/store tests/unit/validate
tests_unit_store_LDADD = libunit.la libdaemon.la
tests_unit_validate_LDADD = libunit.la libdaemon.la

check_PROGRAMS += tests/unit/config
TESTS += tests/unit/config
tests_unit_config_LDADD = libunit.la libchannel.la $(GLIB_LIBS)

check_PROGRAMS += tests/unit/census tests/unit/detail
TESTS += tests/unit/census tests/unit/detail
tests_unit_census_LDADD = libunit.la libsearch.la
tests_unit_detail_LDADD = libunit.la libsearch.la
