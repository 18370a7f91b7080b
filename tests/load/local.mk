check_LTLIBRARIES += librig.la
librig_la_SOURCES = tests/load/rig.c tests/load/rig.h

check_PROGRAMS += tests/load/kills tests/benchmarks/daemon-load
tests_load_kills_LDADD = librig.la libchannel.la libsupport.la
tests_benchmarks_daemon_load_LDADD = librig.la libchannel.la libsupport.la

TESTS += tests/system/load.test
EXTRA_DIST += tests/load/sanitize.sh tests/load/tsan.supp
