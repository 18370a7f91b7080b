check_LTLIBRARIES += libsimulation.la
libsimulation_la_SOURCES = tests/simulation/session.c \
	tests/simulation/interior.c tests/simulation/interior.h \
	tests/simulation/target.c tests/simulation/target.h \
	tests/simulation/world.c tests/simulation/world.h
libsimulation_la_LIBADD = libunit.la libsearch.la

simulations = tests/simulation/cost tests/simulation/crashes tests/simulation/descent \
	tests/simulation/flaky tests/simulation/floors tests/simulation/memory tests/simulation/notes \
	tests/simulation/obstacles tests/simulation/several tests/simulation/tangles
# speed is a benchmark: it is built with the tests, and run by hand.
check_PROGRAMS += $(simulations) tests/simulation/speed
TESTS += $(simulations)
tests_simulation_cost_LDADD = libsimulation.la
tests_simulation_crashes_LDADD = libsimulation.la
tests_simulation_descent_LDADD = libsimulation.la
tests_simulation_flaky_LDADD = libsimulation.la
tests_simulation_floors_LDADD = libsimulation.la
tests_simulation_memory_LDADD = libsimulation.la
tests_simulation_notes_LDADD = libsimulation.la
tests_simulation_obstacles_LDADD = libsimulation.la
tests_simulation_several_LDADD = libsimulation.la
tests_simulation_speed_LDADD = libsimulation.la
tests_simulation_tangles_LDADD = libsimulation.la
