libctl_la_SOURCES += \
	client/ctl/compare/comparison.c client/ctl/compare/comparison.h \
	client/ctl/compare/drift.c client/ctl/compare/drift.h \
	client/ctl/compare/kept_output.c client/ctl/compare/kept_output.h \
	client/ctl/compare/numeral.c client/ctl/compare/numeral.h \
	client/ctl/compare/output_reader.c client/ctl/compare/output_reader.h \
	client/ctl/compare/tokens.c client/ctl/compare/tokens.h
