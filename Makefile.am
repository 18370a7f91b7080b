ACLOCAL_AMFLAGS = -I m4

# Headers are included by their path from the top of the source or build tree, which automake searches.
AM_CPPFLAGS = -D_GNU_SOURCE $(PROTOBUF_C_CFLAGS) $(GLIB_CFLAGS) $(GRPC_CFLAGS) $(NGHTTP2_CFLAGS) \
	$(EVENT_CFLAGS) $(OPENSSL_CFLAGS) $(SQLITE_CFLAGS) $(JANSSON_CFLAGS) $(XXHASH_CFLAGS) \
	$(INIH_CFLAGS) $(SYSTEMD_CFLAGS) $(ELFUTILS_CFLAGS) $(CUNIT_CFLAGS)
# Lets position-independent code inline its own functions, which an adapter calls at every step.
inlining = -fno-semantic-interposition
AM_CFLAGS = -std=gnu11 $(inlining) $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_LDFLAGS = -Wl,--as-needed

# Each folder's local.mk adds to these. Programs and modules are all built in the top folder and
# link the project's own code statically, so they run from the build tree as they do installed.
bin_PROGRAMS =
pkglibexec_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
TESTS =

include proto/local.mk
include lib/local.mk
include lib/checkpoint/local.mk
include lib/support/local.mk
include lib/channel/local.mk
include lib/common/local.mk
include daemon/local.mk
include daemon/rpc/local.mk
include daemon/net/local.mk
include daemon/session/local.mk
include daemon/diagnosis/local.mk
include daemon/search/local.mk
include daemon/bisection/local.mk
include daemon/plan/local.mk
include daemon/store/local.mk
include daemon/base/local.mk
include client/checks/local.mk
include client/shared/local.mk
include client/job/local.mk
include client/split/local.mk
include client/compiler/local.mk
include client/preload/local.mk
include client/ctl/local.mk
include client/reduce/local.mk
include client/wrapper/local.mk
include client/adapters/local.mk
include etc/local.mk
include man/local.mk
include systemd/local.mk
include tests/local.mk

# All that is compiled, for the linter to learn the flags from.
compiled: $(PROGRAMS) $(LTLIBRARIES) $(check_PROGRAMS) $(check_LTLIBRARIES)
.PHONY: compiled

nobase_dist_doc_DATA = README.md CHANGELOG.md $(manual)
manual = docs/README.md docs/guide/auditing.md docs/guide/build-tools.md docs/guide/farm.md \
	docs/guide/causes.md docs/guide/searching.md docs/guide/service.md docs/guide/troubleshooting.md \
	docs/guide/tutorial.md docs/guide/your-own-code.md docs/reference/audits.md \
	docs/guide/reducing.md docs/guide/two-builds.md docs/internals/reduction.md \
	docs/reference/baselines.md \
	docs/reference/bisectctl.md docs/reference/bisectd.md docs/reference/bundles.md \
	docs/reference/compilers.md docs/reference/environment.md docs/reference/figures.md \
	docs/reference/gcc.md docs/reference/libbisect.md docs/reference/limits.md \
	docs/reference/llvm.md docs/reference/protocol.md docs/reference/results.md \
	docs/reference/transformations.md docs/internals/adapters.md docs/internals/architecture.md \
	docs/internals/builds.md docs/internals/diagnosis.md docs/internals/search.md \
	docs/internals/checkpoints.md docs/internals/tests.md

# Naming a folder that the build writes in would also pack what was built there.
EXTRA_DIST += bootstrap packages.txt debian examples/actions examples/demo examples/pass/Makefile \
	examples/pass/README.md examples/pass/weather.c
