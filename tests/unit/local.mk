check_LTLIBRARIES += libunit.la
libunit_la_SOURCES = tests/unit/unit.c tests/unit/unit.h
libunit_la_LIBADD = $(CUNIT_LIBS)

unit_tests = tests/unit/command_line tests/unit/inputs \
	tests/unit/activity_prior \
	tests/unit/census tests/unit/channel_reply tests/unit/config tests/unit/step_list \
	tests/unit/gate tests/unit/transformation_gate tests/unit/message tests/unit/output_digest \
	tests/unit/pipeline tests/unit/server tests/unit/store tests/unit/text \
	tests/unit/separating_sets tests/unit/sequence_traits \
	tests/unit/trial_file tests/unit/validate
unit_tests += tests/unit/rerun tests/unit/stale tests/unit/verdict
unit_tests += tests/unit/cause tests/unit/checks tests/unit/comparison
unit_tests += tests/unit/baseline tests/unit/stock tests/unit/stock_flags
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
tests_unit_baseline_LDADD = libunit.la libclient.la
tests_unit_cause_LDADD = libunit.la libctl.la
tests_unit_activity_prior_LDADD = libunit.la libplan.la
tests_unit_census_LDADD = libunit.la libplan.la
tests_unit_channel_reply_LDADD = libunit.la libchannel.la
tests_unit_checks_LDADD = checks.o libunit.la $(GLIB_LIBS)
tests_unit_command_line_LDADD = libunit.la libclient.la
tests_unit_comparison_LDADD = libunit.la libctl.la
tests_unit_inputs_LDADD = libunit.la libclient.la
tests_unit_config_LDADD = libunit.la libchannel.la $(GLIB_LIBS)
tests_unit_step_list_LDADD = libunit.la libplan.la
tests_unit_gate_LDADD = libunit.la libcommon.la
tests_unit_transformation_gate_LDADD = libunit.la libbisect_core.la
tests_unit_message_LDADD = libunit.la libsupport.la
tests_unit_output_digest_LDADD = libunit.la libctl.la
tests_unit_pipeline_LDADD = libunit.la libbisect_core.la
tests_unit_separating_sets_LDADD = libunit.la libplan.la
tests_unit_sequence_traits_LDADD = libunit.la libplan.la
tests_unit_server_LDADD = libunit.la libdaemon.la $(GRPC_LIBS)
tests_unit_rerun_LDADD = libunit.la libctl.la
tests_unit_stale_LDADD = libunit.la libctl.la
tests_unit_verdict_LDADD = libunit.la libctl.la
tests_unit_store_LDADD = libunit.la libdaemon.la
tests_unit_stock_LDADD = libunit.la libctl.la
tests_unit_stock_flags_LDADD = libunit.la libclient.la
tests_unit_text_LDADD = libunit.la libsupport.la
tests_unit_trial_file_LDADD = libunit.la libbisect_core.la $(GLIB_LIBS)
tests_unit_validate_LDADD = libunit.la libdaemon.la

if HAVE_LIBCLANG
check_PROGRAMS += tests/unit/slice
TESTS += tests/unit/slice tests/system/reduce-source.test
tests_unit_slice_CPPFLAGS = $(AM_CPPFLAGS) $(LIBCLANG_CFLAGS)
tests_unit_slice_LDADD = libunit.la libreduce.la
endif
