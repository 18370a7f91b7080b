TESTS += tests/system/run.test
