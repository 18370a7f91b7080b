nodist_man_MANS = man/bisectctl.1
dist_man_MANS = man/bisectd.8 man/bisectd.conf.5 man/libbisect.3
EXTRA_DIST += man/bisectctl.1.in man/commands.sh
CLEANFILES += man/bisectctl.1

# The commands and their options come from --help, so that they are written once.
man/bisectctl.1: man/bisectctl.1.in man/commands.sh bisectctl$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) man && $(SHELL) $(srcdir)/man/commands.sh ./bisectctl >$@.commands && \
	  sed '/^\.SH COMMANDS/r $@.commands' $(srcdir)/man/bisectctl.1.in >$@ && rm $@.commands

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = etc/completion/bisectctl
