gcc_sources = \
	client/adapters/gcc/base/diagnostics.h client/adapters/gcc/base/internals.h \
	client/adapters/gcc/base/version.h \
	client/adapters/gcc/changes.cc client/adapters/gcc/changes.h \
	client/adapters/gcc/counters.cc client/adapters/gcc/counters.h \
	client/adapters/gcc/dump.cc client/adapters/gcc/dump.h \
	client/adapters/gcc/gate.cc client/adapters/gcc/gate.h \
	client/adapters/gcc/inputs.cc client/adapters/gcc/inputs.h \
	client/adapters/gcc/pass_kind.cc client/adapters/gcc/pass_kind.h \
	client/adapters/gcc/pass_roles.def \
	client/adapters/gcc/pipeline.cc client/adapters/gcc/pipeline.h \
	client/adapters/gcc/plugin.cc \
	client/adapters/gcc/skipping.cc client/adapters/gcc/skipping.h \
	client/adapters/gcc/warnings.cc client/adapters/gcc/warnings.h
include client/adapters/gcc/examine/local.mk
EXTRA_DIST += $(gcc_sources) client/adapters/gcc/exports.map

# Reading GCC's headers is most of the compile, so the adapter is one translation unit. This name
# tells clang's analyzer to look into the sources that it includes.
gcc-UnifiedSource.cc: $(addprefix $(srcdir)/client/adapters/gcc/,local.mk examine/local.mk)
	$(AM_V_GEN)printf '#include "%s" // NOLINT(bugprone-suspicious-include)\n' \
	  $(filter %.cc,$(gcc_sources)) >$@
CLEANFILES += gcc-UnifiedSource.cc

# GCC's symbols come from the compiler that loads the adapter, which is built without RTTI.
gcc_cppflags = -isystem $(GCC_PLUGIN_INCLUDE)
gcc_cxxflags = -std=c++17 -fno-rtti -fno-exceptions $(inlining) $(WARNINGS)
gcc_ldflags = $(AM_LDFLAGS) -module -avoid-version \
	-Wl,--version-script=$(srcdir)/client/adapters/gcc/exports.map

if HAVE_GCC
# The tests link this a second time, to a stand-in for libbisect.
noinst_LTLIBRARIES += libgcc_adapter.la
libgcc_adapter_la_SOURCES =
nodist_libgcc_adapter_la_SOURCES = gcc-UnifiedSource.cc
libgcc_adapter_la_LIBADD = libknown_warnings.la
libgcc_adapter_la_CPPFLAGS = $(gcc_cppflags)
libgcc_adapter_la_CXXFLAGS = $(gcc_cxxflags)

# Automake cannot name a target by a variable, so this has its own rule.
gcc_adapter = $(GCC_MAJOR:%=gcc-%.la)
pkglib_LTLIBRARIES += $(gcc_adapter)
$(gcc_adapter): libgcc_adapter.la libbisect_core.la client/adapters/gcc/exports.map
	$(AM_V_CXXLD)$(CXXLINK) $(gcc_ldflags) -rpath $(pkglibdir) $(filter %.la,$^) $(LIBS)
endif
