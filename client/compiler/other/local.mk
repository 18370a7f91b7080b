libclient_la_SOURCES += client/compiler/other/family.c
