/* The sources in runtime/, which the build turns into two strings. */
#ifndef CLIENT_REDUCE_RECORD_RUNTIME_TEXTS_H
#define CLIENT_REDUCE_RECORD_RUNTIME_TEXTS_H

#define RUNTIME_FLAGS "-x c -std=gnu11 -D_GNU_SOURCE -fno-strict-aliasing -fno-stack-protector "

extern const char recorder_text[], rehearser_text[];

#endif
