libbisect_core_la_SOURCES += \
	lib/checkpoint/checkpoint.c lib/checkpoint/checkpoint.h \
	lib/checkpoint/checkpoint_set.c lib/checkpoint/checkpoint_set.h \
	lib/checkpoint/descriptors.c lib/checkpoint/descriptors.h \
	lib/checkpoint/footprint.c lib/checkpoint/footprint.h \
	lib/checkpoint/planter.c lib/checkpoint/planter.h \
	lib/checkpoint/system_files.c lib/checkpoint/system_files.h
