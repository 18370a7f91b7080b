libctl_la_SOURCES += \
	client/ctl/result/answer.c client/ctl/result/answer.h \
	client/ctl/result/cause_json.c client/ctl/result/cause_json.h \
	client/ctl/result/cause_story.c client/ctl/result/cause_story.h \
	client/ctl/result/cause_terms.c client/ctl/result/cause_terms.h \
	client/ctl/result/cause_text.c client/ctl/result/cause_text.h \
	client/ctl/result/culprit_json.c client/ctl/result/culprit_json.h \
	client/ctl/result/culprit_text.c client/ctl/result/culprit_text.h \
	client/ctl/result/cure.c client/ctl/result/cure.h \
	client/ctl/result/cure_options.c client/ctl/result/cure_options.h \
	client/ctl/result/difference_story.c client/ctl/result/difference_story.h \
	client/ctl/result/json_text.c client/ctl/result/json_text.h \
	client/ctl/result/named_session.c client/ctl/result/named_session.h \
	client/ctl/result/prose.c client/ctl/result/prose.h \
	client/ctl/result/result.c client/ctl/result/result.h \
	client/ctl/result/result_json.c \
	client/ctl/result/result_text.c \
	client/ctl/result/source_finder.c client/ctl/result/source_finder.h \
	client/ctl/result/stock_claim.c client/ctl/result/stock_claim.h \
	client/ctl/result/transformation_text.c client/ctl/result/transformation_text.h
