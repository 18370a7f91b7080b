bisectctl_SOURCES += \
	client/audit/baseline.c client/audit/baseline.h \
	client/audit/cmd_audit.c \
	client/audit/formats.h client/audit/format_data.c client/audit/format_html.c \
	client/audit/format_text.c \
	client/audit/results.c client/audit/results.h
