reduce_sources += \
	client/reduce/base/subject.c client/reduce/base/subject.h
