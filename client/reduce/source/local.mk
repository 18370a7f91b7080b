reduce_sources += \
	client/reduce/source/blame.c client/reduce/source/blame.h \
	client/reduce/source/companions.c client/reduce/source/companions.h \
	client/reduce/source/cursors.c client/reduce/source/cursors.h \
	client/reduce/source/edits.c client/reduce/source/edits.h \
	client/reduce/source/entries.c client/reduce/source/entries.h \
	client/reduce/source/flatten.c client/reduce/source/flatten.h \
	client/reduce/source/graph.c client/reduce/source/graph.h \
	client/reduce/source/lexer.c client/reduce/source/lexer.h \
	client/reduce/source/merge.c client/reduce/source/merge.h \
	client/reduce/source/neighbours.c client/reduce/source/neighbours.h \
	client/reduce/source/pieces.c client/reduce/source/pieces.h \
	client/reduce/source/runner.c client/reduce/source/runner.h \
	client/reduce/source/scaffold.c client/reduce/source/scaffold.h \
	client/reduce/source/slice.c client/reduce/source/slice.h \
	client/reduce/source/source.c client/reduce/source/source.h \
	client/reduce/source/system_macros.c client/reduce/source/system_macros.h \
	client/reduce/source/uses.c client/reduce/source/uses.h
