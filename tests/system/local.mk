EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/tests/system/,*.test *.sh */*.sh */*.py llvm/sample.* \
	llvm/*.ll llvm/*.cc)) tests/system/gcc-samples tests/system/reduce-samples tests/system/llvm/cxx20 \
	tests/system/llvm/workspace


TESTS += tests/system/library.test
check_PROGRAMS += tests/system/library-client tests/system/library-driver
tests_system_library_client_LDADD = libbisect.la
tests_system_library_client_LDFLAGS = -no-install -pthread
tests_system_library_driver_LDADD = libchannel.la libsupport.la
TESTS += tests/system/daemon.test tests/system/protocol.test tests/system/access.test
TESTS += tests/system/systemd.test tests/system/commands.test tests/system/fuzz.test
include tests/system/gcc.mk
check_PROGRAMS += raw-call
raw_call_SOURCES = tests/system/llvm/raw_call.c
raw_call_LDADD = libchannel.la libsupport.la
TESTS += tests/system/llvm-stock.test tests/system/llvm-required.test \
	tests/system/llvm-reports.test tests/system/llvm-death.test tests/system/llvm-lld.test \
	tests/system/llvm-hosts.test tests/system/llvm-examine.test \
	tests/system/run-lto.test tests/system/run-rust.test
include tests/system/ctl.mk
include tests/system/inside.mk
include tests/system/bundle.mk
include tests/system/audit.mk
