nodist_man_MANS = man/bisectctl.1
dist_man_MANS = man/bisectd.8 man/bisectd.conf.5 man/libbisect.3
EXTRA_DIST += man/bisectctl.1.in man/commands.sh man/command-names.sh etc/completion/bisectctl.in
CLEANFILES += man/bisectctl.1 etc/completion/bisectctl

# The commands and their options come from --help, so that they are written once.
man/bisectctl.1: man/bisectctl.1.in man/commands.sh man/command-names.sh bisectctl$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) man && $(SHELL) $(srcdir)/man/commands.sh ./bisectctl >$@.commands && \
	  sed '/^\.SH COMMANDS/r $@.commands' $(srcdir)/man/bisectctl.1.in >$@ && rm $@.commands

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = etc/completion/bisectctl

etc/completion/bisectctl: etc/completion/bisectctl.in man/command-names.sh bisectctl$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) etc/completion && \
	  names=$$($(SHELL) $(srcdir)/man/command-names.sh ./bisectctl) && \
	  sed "s/@"COMMANDS"@/$$(echo "$$names" | paste -sd,)/" $(srcdir)/etc/completion/bisectctl.in >$@
