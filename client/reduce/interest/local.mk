reduce_sources += \
	client/reduce/interest/interest.c client/reduce/interest/interest.h
