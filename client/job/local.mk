libclient_la_SOURCES += \
	client/job/call.c client/job/call.h \
	client/job/link_line.c client/job/link_line.h \
	client/job/caught.c client/job/caught.h \
	client/job/checkpoints.c client/job/checkpoints.h \
	client/job/job_key.c client/job/job_key.h \
	client/job/own_pipeline.c client/job/own_pipeline.h \
	client/job/producers.c client/job/producers.h \
	client/job/repeated_run.c client/job/repeated_run.h \
	client/job/warnings.c client/job/warnings.h
