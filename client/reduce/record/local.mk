reduce_sources += \
	client/reduce/record/record.c client/reduce/record/record.h \
	client/reduce/record/recorded_call.h
