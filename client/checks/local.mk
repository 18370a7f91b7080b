checks_sources = $(addprefix client/checks/,assembly.c effects.c log.c memory.c origin.c races.c \
	restrict.c sanitizers.c shadow.c system.c types.c)
checks_headers = $(addprefix client/checks/,checks.h log.h log_path.h origin.h shadow.h system.h)
EXTRA_DIST += $(checks_sources) $(checks_headers) client/checks/overwrites.h \
	client/checks/reliance.h

# This object goes into the user's programs, so it takes none of CFLAGS, which may ask for a
# sanitizer or for coverage. Freestanding code gets no calls of memset or strlen put into it.
checks_flags = -std=gnu11 -D_GNU_SOURCE -O2 -fPIC -ffreestanding -fno-stack-protector \
	-fno-strict-aliasing $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
checksdir = $(pkglibdir)
checks_DATA = checks.o
checks.o: $(checks_sources) $(checks_headers)
	$(AM_V_CCLD)$(CC) -I$(srcdir) $(checks_flags) -r -nostdlib -o $@.tmp $(filter %.c,$^) && \
	  $(OBJCOPY) --localize-hidden $@.tmp $@ && rm $@.tmp
CLEANFILES += checks.o
