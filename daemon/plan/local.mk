noinst_LTLIBRARIES += libplan.la
libplan_la_SOURCES = \
	daemon/plan/activity.c daemon/plan/activity.h \
	daemon/plan/activity_prior.c daemon/plan/activity_prior.h \
	daemon/plan/adjustments.c daemon/plan/adjustments.h \
	daemon/plan/census.c daemon/plan/census.h \
	daemon/plan/cut_point.h \
	daemon/plan/pass_history.c daemon/plan/pass_history.h \
	daemon/plan/plan.c daemon/plan/plan.h \
	daemon/plan/plan_key.c daemon/plan/plan_key.h \
	daemon/plan/separating_sets.c daemon/plan/separating_sets.h \
	daemon/plan/sequence_traits.c daemon/plan/sequence_traits.h \
	daemon/plan/step_list.c daemon/plan/step_list.h \
	daemon/plan/step_prior.c daemon/plan/step_prior.h \
	daemon/plan/step_rows.h
libplan_la_LIBADD = libsupport.la
