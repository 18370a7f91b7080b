# Every test speaks TAP, so each case is counted by its name.
TEST_EXTENSIONS = .test
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = BUILD_DIR='$(abs_builddir)'; export BUILD_DIR;

EXTRA_DIST += tests/compatibility tests/fuzz tests/miscompiles tests/release tests/undefined
EXTRA_DIST += $(addprefix tests/benchmarks/,audit causes cjson compilers daemon-load.sh gcc-sweep join-cost.sh \
	large-projects limit-sweep lua-search lua.sh many-files overhead script-method timing.sh usage.py)

if HAVE_CUNIT
include tests/unit/local.mk
include tests/simulation/local.mk
endif
include tests/system/local.mk
include tests/load/local.mk
include tests/benchmarks/faults/local.mk
