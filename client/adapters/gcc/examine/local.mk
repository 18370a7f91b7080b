if HAVE_GCC
libgcc_adapter_la_SOURCES += \
	client/adapters/gcc/examine/access.cc client/adapters/gcc/examine/access.h \
	client/adapters/gcc/examine/arithmetic.cc client/adapters/gcc/examine/arithmetic.h \
	client/adapters/gcc/examine/assembly.cc client/adapters/gcc/examine/assembly.h \
	client/adapters/gcc/examine/body.cc client/adapters/gcc/examine/body.h \
	client/adapters/gcc/examine/calls.cc client/adapters/gcc/examine/calls.h \
	client/adapters/gcc/examine/code.cc client/adapters/gcc/examine/code.h \
	client/adapters/gcc/examine/effects.cc client/adapters/gcc/examine/effects.h \
	client/adapters/gcc/examine/examiner.cc client/adapters/gcc/examine/examiner.h \
	client/adapters/gcc/examine/facts.cc client/adapters/gcc/examine/facts.h \
	client/adapters/gcc/examine/floating.cc client/adapters/gcc/examine/floating.h \
	client/adapters/gcc/examine/folding.cc client/adapters/gcc/examine/folding.h \
	client/adapters/gcc/examine/locals.cc client/adapters/gcc/examine/locals.h \
	client/adapters/gcc/examine/memory.cc client/adapters/gcc/examine/memory.h \
	client/adapters/gcc/examine/points_to.cc client/adapters/gcc/examine/points_to.h \
	client/adapters/gcc/examine/races.cc client/adapters/gcc/examine/races.h \
	client/adapters/gcc/examine/restrict.cc client/adapters/gcc/examine/restrict.h \
	client/adapters/gcc/examine/type_path.cc client/adapters/gcc/examine/type_path.h \
	client/adapters/gcc/examine/types.cc client/adapters/gcc/examine/types.h \
	client/adapters/gcc/examine/version.cc client/adapters/gcc/examine/version.h \
	client/adapters/gcc/examine/withdrawn.cc client/adapters/gcc/examine/withdrawn.h
endif
