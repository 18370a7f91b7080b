noinst_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = \
	lib/support/message.c lib/support/message.h \
	lib/support/text.c lib/support/text.h
libsupport_la_LIBADD = libcommon.la $(GLIB_LIBS)
