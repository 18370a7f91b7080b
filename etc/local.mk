configurations = etc/bisectd.conf etc/client.conf
configurationdir = $(sysconfdir)/bisectd
EXTRA_DIST += $(configurations)

# A configuration that is there may have been edited, so it is neither replaced nor removed.
install-data-local: install-configurations
install-configurations:
	$(MKDIR_P) '$(DESTDIR)$(configurationdir)'
	for file in $(configurations); do \
	  installed='$(DESTDIR)$(configurationdir)'/$${file##*/}; \
	  test -e "$$installed" || $(INSTALL_DATA) "$(srcdir)/$$file" "$$installed" || exit; \
	done

uninstall-local: uninstall-configurations
uninstall-configurations:
	for file in $(configurations); do \
	  installed='$(DESTDIR)$(configurationdir)'/$${file##*/}; \
	  if cmp -s "$(srcdir)/$$file" "$$installed"; then rm -f "$$installed"; fi; \
	done

.PHONY: install-configurations uninstall-configurations
