libclient_la_SOURCES += \
	client/split/both_ways.c client/split/both_ways.h \
	client/split/grouping.c client/split/grouping.h \
	client/split/likeness.c client/split/likeness.h \
	client/split/listed_groups.c client/split/listed_groups.h \
	client/split/mixed_object.c client/split/mixed_object.h \
	client/split/object_writer.c client/split/object_writer.h \
	client/split/pairing.c client/split/pairing.h \
	client/split/relocatable.c client/split/relocatable.h
