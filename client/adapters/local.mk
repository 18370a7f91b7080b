include client/adapters/llvm/local.mk
include client/adapters/gcc/local.mk

# The kit is all that the wrapper needs to build an adapter on demand, but for a C++ compiler and
# the headers of the compiler that will load it. It lies beside the adapters, here and installed.
adapter_kit = .libs/adapter-kit
adapter_samples = $(addprefix client/adapters/samples/,sample.i sample.ll sample.rs)
adapter_archives = libbisect_core.la libknown_warnings.la
adapter_parts = adapter-libraries.so gcc.flags llvm.flags
EXTRA_DIST += client/adapters/code_hash.h client/adapters/make-kit $(adapter_samples)

# It has no code, and only brings in what the archives need. Linking with those libraries by name
# would take their development packages.
adapter-libraries.so: Makefile
	$(AM_V_CCLD)$(CC) $(LDFLAGS) -shared -o $@ -x c /dev/null -x none -Wl,--no-as-needed \
	  $(PROTOBUF_C_LIBS) $(NGHTTP2_LIBS) $(INIH_LIBS)

gcc.flags llvm.flags: %.flags: $(srcdir)/client/adapters/%/local.mk
	$(AM_V_GEN)echo $(filter-out $(WARNINGS),$($*_cxxflags)) \
	  -Wl,--version-script=client/adapters/$*/exports.map >$@

$(adapter_kit)/id: client/adapters/make-kit $(adapter_archives) $(adapter_parts) \
	  $(wildcard $(addprefix $(srcdir)/client/adapters/,*/*.cc */*/*.cc))
	$(AM_V_GEN)$(srcdir)/client/adapters/make-kit $(adapter_kit) $(srcdir) $(PACKAGE_VERSION) \
	  $(adapter_archives:%.la=.libs/%.a) $(adapter_parts) $(adapter_samples:%=$(srcdir)/%) \
	  $$($(PKG_CONFIG) --variable=includedir libprotobuf-c)/protobuf-c/protobuf-c.h
-include adapter-kit.d
CLEANFILES += $(adapter_parts) adapter-kit.d

noinst_DATA = $(adapter_kit)/id

install-adapter-kit: $(adapter_kit)/id uninstall-adapter-kit
	cd .libs && find adapter-kit -type f | while read -r file; do \
	  $(MKDIR_P) "$(DESTDIR)$(pkglibdir)/$${file%/*}" && \
	  $(INSTALL_DATA) "$$file" "$(DESTDIR)$(pkglibdir)/$$file" || exit; \
	done
uninstall-adapter-kit:
	rm -rf "$(DESTDIR)$(pkglibdir)/adapter-kit"
.PHONY: install-adapter-kit uninstall-adapter-kit
install-exec-local: install-adapter-kit
uninstall-local: uninstall-adapter-kit
