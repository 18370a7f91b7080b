reduce_sources += \
	client/reduce/shrink/ir_runs.c client/reduce/shrink/ir_runs.h \
	client/reduce/shrink/pass_list.c client/reduce/shrink/pass_list.h \
	client/reduce/shrink/rounds.c client/reduce/shrink/rounds.h \
	client/reduce/shrink/shrink.c client/reduce/shrink/shrink.h \
	client/reduce/shrink/shrink_ir.c client/reduce/shrink/shrink_ir.h
