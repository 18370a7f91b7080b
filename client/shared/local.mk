noinst_LTLIBRARIES += libclient.la
libclient_la_SOURCES = \
	client/shared/command.c client/shared/command.h \
	client/shared/files.c client/shared/files.h \
	client/shared/ingredients.c client/shared/ingredients.h \
	client/shared/inputs.c client/shared/inputs.h \
	client/shared/install.c client/shared/install.h \
	client/shared/journal.c client/shared/journal.h \
	client/shared/option_table.c client/shared/option_table.h \
	client/shared/orders.c client/shared/orders.h \
	client/shared/run_list.h
nodist_libclient_la_SOURCES = proto/shared/tree.pb-c.c proto/shared/tree.pb-c.h
libclient_la_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'
libclient_la_LIBADD = libtools.la libsupport.la
BUILT_SOURCES += $(nodist_libclient_la_SOURCES)
CLEANFILES += $(nodist_libclient_la_SOURCES)
EXTRA_DIST += client/shared/tree.proto

noinst_LTLIBRARIES += libtools.la
libtools_la_SOURCES = client/shared/tools.c client/shared/tools.h
libtools_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden

noinst_LTLIBRARIES += libknown_warnings.la
libknown_warnings_la_SOURCES = client/shared/known_warnings.c client/shared/known_warnings.h

proto/shared/%.pb-c.c proto/shared/%.pb-c.h: client/shared/%.proto
	$(AM_V_GEN)$(MKDIR_P) proto && $(PROTOC_C) -I$(srcdir)/client --c_out=proto $<
