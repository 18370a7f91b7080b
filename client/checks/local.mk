checks_sources = $(addprefix client/checks/,assembly.c effects.c log.c memory.c origin.c races.c \
	restrict.c sanitizers.c shadow.c system.c types.c)
# Each comes after those that it includes.
checks_headers = $(addprefix client/checks/,checks.h system.h log.h log_path.h origin.h shadow.h)
EXTRA_DIST += $(checks_sources) $(checks_headers) client/checks/overwrites.h \
	client/checks/reliance.h

# This object goes into the user's programs, so it takes none of CFLAGS, which may ask for a
# sanitizer or for coverage. Freestanding code gets no calls of memset or strlen put into it.
checks_flags = -std=gnu11 -D_GNU_SOURCE -O2 -fPIC -ffreestanding -fno-stack-protector \
	-fno-strict-aliasing
checksdir = $(pkglibdir)
checks_DATA = checks.o checks.c checks.flags

# As one file, the checks keep their internal names to themselves, and any compiler can make their
# object in one command. The wrapper has a cross compiler do that.
checks.c: $(checks_headers) $(checks_sources)
	$(AM_V_GEN)sed -e '/^#include "/d; s/^INTERNAL extern/static/; /^INTERNAL [^(]*;/d' \
	  -e 's/^INTERNAL/static/' $^ >$@.tmp && mv $@.tmp $@
checks.flags: $(srcdir)/client/checks/local.mk
	$(AM_V_GEN)echo $(checks_flags) >$@
# Two sources' static variables of one name would silently be one, but for -Wredundant-decls.
checks.o: checks.c checks.flags
	$(AM_V_CC)$(CC) @checks.flags $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes \
	  -Wredundant-decls -c -o $@ $<
CLEANFILES += $(checks_DATA)
