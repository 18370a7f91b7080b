libclient_la_SOURCES += \
	client/compiler/llvm/bisect_log.c client/compiler/llvm/bisect_log.h \
	client/compiler/llvm/dialect.c client/compiler/llvm/dialect.h \
	client/compiler/llvm/examine.c client/compiler/llvm/examine.h \
	client/compiler/llvm/family.c \
	client/compiler/llvm/flags.c client/compiler/llvm/flags.h \
	client/compiler/llvm/front_end_code.c client/compiler/llvm/front_end_code.h \
	client/compiler/llvm/flang.c \
	client/compiler/llvm/gold_plugin.c client/compiler/llvm/gold_plugin.h \
	client/compiler/llvm/headers.c client/compiler/llvm/headers.h \
	client/compiler/llvm/limit.c client/compiler/llvm/limit.h \
	client/compiler/llvm/link.c client/compiler/llvm/link.h \
	client/compiler/llvm/opt_llc.c client/compiler/llvm/opt_llc.h \
	client/compiler/llvm/stack_slots.c client/compiler/llvm/stack_slots.h \
	client/compiler/llvm/stock.c client/compiler/llvm/stock.h \
	client/compiler/llvm/stock_replay.c client/compiler/llvm/stock_replay.h \
	client/compiler/llvm/tool.c client/compiler/llvm/tool.h \
	client/compiler/llvm/zig.c
