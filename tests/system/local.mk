EXTRA_DIST += tests/system

