/* What a family says of a compiler for which it wants an adapter. */
#ifndef CLIENT_COMPILER_ADAPTER_REQUEST_H
#define CLIENT_COMPILER_ADAPTER_REQUEST_H

#include "client/job/call.h"

/* What the sample is compiled to, in the current folder. */
#define ADAPTER_SAMPLE_OUTPUT "output"

typedef struct adapter_request adapter_request;

/* The adapter for major version N is STEM-N.so, and is built from STEM.cc in the kit. */
typedef struct adapter_kind {
  const char *stem;
  /* Older versions are not tried. Newer ones than the sources know are. */
  int first_major;
  /* Then clang is tried before the usual C++ compiler. */
  bool is_quicker_with_clang;
  /* The folder within each include folder whose change means new headers. */
  const char *own_headers;
  /* Appends the compiler's include folders. If there are none, returns why, for g_free. */
  char *(*find_headers)(const adapter_request *request, GPtrArray *folders);
} adapter_kind;

/* Everything in it is borrowed. */
struct adapter_request {
  const adapter_kind *kind;
  const tool_call *call;
  const char *program;
  /* With its name and files. */
  const Tree__Compiler *compiler;
  /* Of LLVM or GCC, such as "19.1.7". */
  const char *version;
  /* Whether the program takes an installed adapter, which may be for another build. */
  bool (*loads)(const adapter_request *request, const char *adapter);
  /* Appends the options by which the program optimizes a sample of the kit, with `adapter` unless
   * that is NULL. They will run in `folder`. Returns false if there is no sample that it reads. */
  bool (*add_sample)(const adapter_request *request, const char *folder, const char *adapter,
                     GPtrArray *arguments);
  /* The family's own. */
  const void *data;
};

#endif
