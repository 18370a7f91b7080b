TESTS += tests/system/gcc.test tests/system/gcc-examine.test tests/system/gcc-run.test
TESTS += tests/system/gcc-flags.test

if HAVE_GCC_12
# Without -rpath, libtool would not make shared objects of modules that are never installed.
check_LTLIBRARIES += gcc-planned.la gcc-fault.la
gcc_planned_la_SOURCES = tests/system/gcc-plan.c tests/system/gcc-plan-inside.c \
	tests/system/gcc-plan-examined.c
nodist_EXTRA_gcc_planned_la_SOURCES = gcc-12-link.cc
gcc_planned_la_LDFLAGS = $(gcc_ldflags) -rpath $(abs_builddir)
gcc_planned_la_LIBADD = libgcc_adapter.la libprotocol.la

gcc_fault_la_SOURCES = tests/system/gcc-fault.cc
gcc_fault_la_CPPFLAGS = $(gcc_cppflags)
gcc_fault_la_CXXFLAGS = $(gcc_cxxflags)
gcc_fault_la_LDFLAGS = $(gcc_ldflags) -rpath $(abs_builddir)
endif
