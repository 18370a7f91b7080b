check_LTLIBRARIES += libsimulation.la
libsimulation_la_SOURCES = tests/simulation/session.c \
	tests/simulation/sequences.c tests/simulation/sequences.h \
	tests/simulation/fake_cause.c tests/simulation/fake_cause.h \
	tests/simulation/project.c tests/simulation/project.h \
	tests/simulation/simulation.c tests/simulation/simulation.h
libsimulation_la_LIBADD = libunit.la libdiagnosis.la

simulations = tests/simulation/activity tests/simulation/baselines \
	tests/simulation/causes tests/simulation/cost tests/simulation/crashes \
	tests/simulation/descent tests/simulation/flaky tests/simulation/mixed_faults \
	tests/simulation/obstacles tests/simulation/several tests/simulation/test_memory \
	tests/simulation/test_notes tests/simulation/unoptimized_files
# speed is a benchmark: it is built with the tests, and run by hand.
check_PROGRAMS += $(simulations) tests/simulation/speed
TESTS += $(simulations)
tests_simulation_activity_LDADD = libsimulation.la
tests_simulation_baselines_LDADD = libsimulation.la
tests_simulation_causes_LDADD = libsimulation.la
tests_simulation_cost_LDADD = libsimulation.la
tests_simulation_crashes_LDADD = libsimulation.la
tests_simulation_descent_LDADD = libsimulation.la
tests_simulation_flaky_LDADD = libsimulation.la
tests_simulation_mixed_faults_LDADD = libsimulation.la
tests_simulation_obstacles_LDADD = libsimulation.la
tests_simulation_several_LDADD = libsimulation.la
tests_simulation_speed_LDADD = libsimulation.la
tests_simulation_test_memory_LDADD = libsimulation.la
tests_simulation_test_notes_LDADD = libsimulation.la
tests_simulation_unoptimized_files_LDADD = libsimulation.la
