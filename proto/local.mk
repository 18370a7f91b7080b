protocoldir = $(pkgdatadir)/proto/bisect/v1
dist_protocol_DATA = proto/bisect/v1/bisect.proto

noinst_LTLIBRARIES += libprotocol.la
nodist_libprotocol_la_SOURCES = proto/bisect/v1/bisect.pb-c.c proto/bisect/v1/bisect.pb-c.h
libprotocol_la_LIBADD = $(PROTOBUF_C_LIBS)
BUILT_SOURCES += $(nodist_libprotocol_la_SOURCES)
CLEANFILES += $(nodist_libprotocol_la_SOURCES)

proto/%.pb-c.c proto/%.pb-c.h: proto/%.proto
	$(AM_V_GEN)$(MKDIR_P) proto && $(PROTOC_C) -I$(srcdir)/proto --c_out=proto $(srcdir)/proto/$*.proto
