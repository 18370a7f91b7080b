# bisect-interest links these too.
verdict_sources = \
	client/reduce/base/imports.c client/reduce/base/imports.h \
	client/reduce/interest/attempt.c client/reduce/interest/attempt.h \
	client/reduce/interest/memo.c client/reduce/interest/memo.h \
	client/reduce/interest/recipe.c client/reduce/interest/recipe.h \
	client/reduce/interest/sandbox.c client/reduce/interest/sandbox.h \
	client/reduce/interest/shortcuts.c client/reduce/interest/shortcuts.h \
	client/reduce/interest/verdict.c client/reduce/interest/verdict.h

reduce_sources += \
	client/reduce/interest/cures.c client/reduce/interest/cures.h \
	client/reduce/interest/finish.c client/reduce/interest/finish.h \
	client/reduce/interest/interest.c client/reduce/interest/interest.h \
	client/reduce/interest/layout.c client/reduce/interest/layout.h \
	client/reduce/interest/self_check.c client/reduce/interest/self_check.h \
	client/reduce/interest/settle.c client/reduce/interest/settle.h \
	client/reduce/interest/settlement.c client/reduce/interest/settlement.h \
	client/reduce/interest/soundness.c client/reduce/interest/soundness.h \
	client/reduce/interest/workbench.c client/reduce/interest/workbench.h
