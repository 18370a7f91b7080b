reduce_sources += \
	client/reduce/replay/replay.c client/reduce/replay/replay.h
