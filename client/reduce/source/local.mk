reduce_sources += \
	client/reduce/source/entries.c client/reduce/source/entries.h \
	client/reduce/source/slice.c client/reduce/source/slice.h \
	client/reduce/source/source.c client/reduce/source/source.h
