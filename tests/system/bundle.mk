check_PROGRAMS += tests/system/html-sample
tests_system_html_sample_LDADD = libctl.la
TESTS += tests/system/html.test tests/system/bundle.test tests/system/bundle-report.test
TESTS += tests/system/baseline-results.test
TESTS += tests/system/reduce.test
TESTS += tests/system/reduce-bundle.test
TESTS += tests/system/reduce-replay.test
TESTS += tests/system/reduce-selection.test
