reduce_sources += \
	client/reduce/record/call_log.c client/reduce/record/call_log.h \
	client/reduce/record/convention.c client/reduce/record/convention.h \
	client/reduce/record/library.c client/reduce/record/library.h \
	client/reduce/record/linker_names.c client/reduce/record/linker_names.h \
	client/reduce/record/listing.c client/reduce/record/listing.h \
	client/reduce/record/operands.c client/reduce/record/operands.h \
	client/reduce/record/probed_symbols.c client/reduce/record/probed_symbols.h \
	client/reduce/record/probes.c client/reduce/record/probes.h \
	client/reduce/record/record.c client/reduce/record/record.h \
	client/reduce/record/recorded_call.h \
	client/reduce/record/rehearsal.c client/reduce/record/rehearsal.h \
	client/reduce/record/runtime_texts.h \
	client/reduce/record/unpack.c client/reduce/record/unpack.h

# The user's own compiler builds these two, each from one text. A file follows what it includes.
recorder_sources = $(addprefix client/reduce/record/runtime/,log_format.h registers.h recording.h \
	shadow.c effects.c log_writer.c hooks.c)
rehearser_sources = $(addprefix client/reduce/record/runtime/,log_format.h registers.h rehearser.c)
EXTRA_DIST += $(recorder_sources) $(rehearser_sources)
runtime_texts = recorder_text.c rehearser_text.c
CLEANFILES += $(runtime_texts)

text_as_string = { echo 'const char $(basename $@)[] ='; \
	sed -e '/^.include "/d; s/[\\"?]/\\&/g; s/.*/"&\\n"/' $^; echo ';'; } >$@.tmp && mv $@.tmp $@
recorder_text.c: $(recorder_sources)
	$(AM_V_GEN)$(text_as_string)
rehearser_text.c: $(rehearser_sources)
	$(AM_V_GEN)$(text_as_string)
