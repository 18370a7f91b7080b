# What bisectctl and the wrapper both link. client/job and client/compiler add to it.
noinst_LTLIBRARIES += libclient.la
libclient_la_SOURCES = \
	client/shared/adapter_wait.c client/shared/adapter_wait.h \
	client/shared/arguments.c client/shared/arguments.h \
	client/shared/command.c client/shared/command.h \
	client/shared/elf_magic.h \
	client/shared/files.c client/shared/files.h \
	client/shared/held_notes.c client/shared/held_notes.h \
	client/shared/inputs.c client/shared/inputs.h \
	client/shared/install.c client/shared/install.h \
	client/shared/journal.c client/shared/journal.h \
	client/shared/link_commands.c client/shared/link_commands.h \
	client/shared/link_objects.c client/shared/link_objects.h \
	client/shared/notices.c client/shared/notices.h \
	client/shared/option.c client/shared/option.h \
	client/shared/plan_file.c client/shared/plan_file.h \
	client/shared/preload_variables.h \
	client/shared/run_list_format.h \
	client/shared/static_programs.c client/shared/static_programs.h \
	client/shared/ways.c client/shared/ways.h
nodist_libclient_la_SOURCES = client/shared/tree.pb-c.c client/shared/tree.pb-c.h
libclient_la_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'
libclient_la_LIBADD = libtools.la libsupport.la libbisect_core.la -liberty
BUILT_SOURCES += $(nodist_libclient_la_SOURCES)
CLEANFILES += $(nodist_libclient_la_SOURCES)
EXTRA_DIST += client/shared/tree.proto

noinst_LTLIBRARIES += libknown_warnings.la
libknown_warnings_la_SOURCES = client/shared/known_warnings.c client/shared/known_warnings.h
