noinst_LTLIBRARIES += libdiagnosis.la
libdiagnosis_la_SOURCES = \
	daemon/diagnosis/back_end.c daemon/diagnosis/back_end.h \
	daemon/diagnosis/baseline.c daemon/diagnosis/baseline.h \
	daemon/diagnosis/cures.c daemon/diagnosis/cures.h \
	daemon/diagnosis/diagnosis.c daemon/diagnosis/diagnosis.h \
	daemon/diagnosis/experiment.c daemon/diagnosis/experiment.h \
	daemon/diagnosis/inquiry.c daemon/diagnosis/inquiry.h \
	daemon/diagnosis/licence.c daemon/diagnosis/licence.h \
	daemon/diagnosis/omission.c daemon/diagnosis/omission.h \
	daemon/diagnosis/optimizer.c daemon/diagnosis/optimizer.h \
	daemon/diagnosis/program.c daemon/diagnosis/program.h \
	daemon/diagnosis/reliance.c daemon/diagnosis/reliance.h \
	daemon/diagnosis/sightings.c daemon/diagnosis/sightings.h \
	daemon/diagnosis/soundness.c daemon/diagnosis/soundness.h \
	daemon/diagnosis/terms.c daemon/diagnosis/terms.h \
	daemon/diagnosis/withdrawal.c daemon/diagnosis/withdrawal.h
libdiagnosis_la_LIBADD = libsearch.la
