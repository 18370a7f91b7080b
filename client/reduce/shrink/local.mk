reduce_sources += \
	client/reduce/shrink/rounds.c client/reduce/shrink/rounds.h \
	client/reduce/shrink/shrink.c client/reduce/shrink/shrink.h \
	client/reduce/shrink/shrink_ir.c client/reduce/shrink/shrink_ir.h
