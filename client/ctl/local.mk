# All but the commands is a library, which the unit tests link too.
noinst_LTLIBRARIES += libctl.la
libctl_la_SOURCES =
libctl_la_CPPFLAGS = $(AM_CPPFLAGS) -DSYSTEM_ADDRESS='"unix:$(runstatedir)/bisectd/bisectd.sock"'
libctl_la_LIBADD = libclient.la libchannel.la $(JANSSON_LIBS) $(OPENSSL_LIBS) $(ELFUTILS_LIBS) \
	-liberty -lm

bin_PROGRAMS += bisectctl
bisectctl_LDADD = libctl.la

include client/ctl/commands/local.mk
include client/ctl/audit/local.mk
include client/ctl/report/local.mk
include client/ctl/diagnose/local.mk
include client/ctl/result/local.mk
include client/ctl/driver/local.mk
include client/ctl/baseline/local.mk
include client/ctl/judge/local.mk
include client/ctl/compare/local.mk
include client/ctl/check/local.mk
include client/ctl/trial/local.mk
include client/ctl/watch/local.mk
include client/ctl/activity/local.mk
include client/ctl/tree/local.mk
include client/ctl/pki/local.mk
include client/ctl/base/local.mk
