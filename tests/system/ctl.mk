TESTS += tests/system/run.test
TESTS += tests/system/errors.test
TESTS += tests/system/build-systems.test
TESTS += tests/system/command-lines.test
include tests/system/options.mk
TESTS += tests/system/saved-outputs.test
TESTS += tests/system/warnings.test
EXTRA_DIST += tests/system/warnings
TESTS += tests/system/trust.test
TESTS += tests/system/what-the-test-runs.test
TESTS += tests/system/build-environment.test
TESTS += tests/system/by-hand.test
TESTS += tests/system/interruptions.test
TESTS += tests/system/hard-cases.test
TESTS += tests/system/farm.test
TESTS += tests/system/doctor.test
TESTS += tests/system/install.test
TESTS += tests/system/compatibility.test
