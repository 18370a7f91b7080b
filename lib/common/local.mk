noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
	lib/common/address.c lib/common/address.h \
	lib/common/digest.c lib/common/digest.h \
	lib/common/environment.h \
	lib/common/gate.c lib/common/gate.h \
	lib/common/names.c lib/common/names.h \
	lib/common/tally.c lib/common/tally.h \
	lib/common/protocol.h
libcommon_la_LIBADD = libprotocol.la $(XXHASH_LIBS)
