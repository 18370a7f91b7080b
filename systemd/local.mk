nodist_systemdsystemunit_DATA = systemd/bisectd.service systemd/bisectd.socket
nodist_sysusers_DATA = systemd/bisectd.conf
CLEANFILES += $(nodist_systemdsystemunit_DATA) $(nodist_sysusers_DATA)
EXTRA_DIST += systemd/bisectd.service.in systemd/bisectd.socket.in systemd/bisectd.sysusers

$(nodist_systemdsystemunit_DATA): systemd/%: systemd/%.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && sed -e 's|[@]bindir@|$(bindir)|g' \
	  -e 's|[@]sysconfdir@|$(sysconfdir)|g' -e 's|[@]runstatedir@|$(runstatedir)|g' $< >$@

systemd/bisectd.conf: systemd/bisectd.sysusers
	$(AM_V_GEN)$(MKDIR_P) systemd && cat $< >$@
