TESTS += tests/system/run.test
TESTS += tests/system/errors.test
TESTS += tests/system/build-systems.test
TESTS += tests/system/command-lines.test
TESTS += tests/system/trust.test
TESTS += tests/system/by-hand.test
TESTS += tests/system/interruptions.test
TESTS += tests/system/hard-cases.test
