libctl_la_SOURCES += \
	client/ctl/baseline/assembly.c client/ctl/baseline/assembly.h \
	client/ctl/baseline/call_order.c client/ctl/baseline/call_order.h \
	client/ctl/baseline/code.c client/ctl/baseline/code.h \
	client/ctl/baseline/conventions.c client/ctl/baseline/conventions.h \
	client/ctl/baseline/debug_info.c client/ctl/baseline/debug_info.h \
	client/ctl/baseline/difference.c client/ctl/baseline/difference.h \
	client/ctl/baseline/effects.c client/ctl/baseline/effects.h \
	client/ctl/baseline/front_ends.c client/ctl/baseline/front_ends.h \
	client/ctl/baseline/function_groups.c client/ctl/baseline/function_groups.h \
	client/ctl/baseline/layouts.c client/ctl/baseline/layouts.h \
	client/ctl/baseline/links.c client/ctl/baseline/links.h \
	client/ctl/baseline/macros.c client/ctl/baseline/macros.h \
	client/ctl/baseline/notes.c client/ctl/baseline/notes.h \
	client/ctl/baseline/pair.c client/ctl/baseline/pair.h \
	client/ctl/baseline/preprocessed.c client/ctl/baseline/preprocessed.h \
	client/ctl/baseline/settings.c client/ctl/baseline/settings.h \
	client/ctl/baseline/source_lines.c client/ctl/baseline/source_lines.h
