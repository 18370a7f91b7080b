libctl_la_SOURCES += \
	client/ctl/trial/job_plans.c client/ctl/trial/job_plans.h \
	client/ctl/trial/local_trial.c client/ctl/trial/local_trial.h \
	client/ctl/trial/rerun.c client/ctl/trial/rerun.h \
	client/ctl/trial/trial_checkpoints.c client/ctl/trial/trial_checkpoints.h \
	client/ctl/trial/trial_experiment.c client/ctl/trial/trial_experiment.h \
	client/ctl/trial/trial_setup.c client/ctl/trial/trial_setup.h
