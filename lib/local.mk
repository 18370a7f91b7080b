include_HEADERS = lib/bisect.h
pkgconfig_DATA = lib/libbisect.pc

# Adapters link this statically. It holds libchannel.la and libcommon.la, and libtool takes all of
# a convenience library into a shared object, so naming those as well would define them twice.
noinst_LTLIBRARIES += libbisect_core.la
libbisect_core_la_SOURCES = \
	lib/action.c \
	lib/audited.h \
	lib/context.c lib/context.h \
	lib/counter.c \
	lib/examined.h \
	lib/lone_plan.c lib/lone_plan.h \
	lib/transformation_gate.c lib/transformation_gate.h \
	lib/pipeline.c lib/pipeline.h \
	lib/sequence.c lib/sequence.h \
	lib/transformation.c \
	lib/trial_file.c lib/trial_file.h \
	lib/unskippable.h
libbisect_core_la_LIBADD = libchannel.la

lib_LTLIBRARIES += libbisect.la
libbisect_la_SOURCES =
libbisect_la_LIBADD = libbisect_core.la
libbisect_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/lib/libbisect.map
EXTRA_libbisect_la_DEPENDENCIES = lib/libbisect.map
EXTRA_DIST += lib/libbisect.map
