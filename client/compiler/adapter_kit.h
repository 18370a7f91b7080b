/* Builds an adapter from the *kit*, the folder of sources and archives that comes with bisectd, and
 * checks it. Nothing that runs here takes part in the trial. */
#ifndef CLIENT_COMPILER_ADAPTER_KIT_H
#define CLIENT_COMPILER_ADAPTER_KIT_H

#include "client/compiler/adapter_request.h"

/* The file of the kit whose content differs between builds of bisectd. */
#define ADAPTER_KIT_ID "id"

/* For g_free. */
char *adapter_kit_path(const tool_call *call, const char *name);

/* Returns the paths of the C++ compilers to try, in order. There may be none. */
GPtrArray *adapter_kit_find_cxx(const adapter_request *request);

typedef struct kit_result {
  /* What went wrong, for g_free, or NULL. */
  char *problem;
  /* It would go the same way again. It would not after a kill, or on a full disk. */
  bool lasts;
} kit_result;

/* Where one build or check keeps its files. */
typedef struct kit_place {
  /* Empty at first. */
  const char *scratch;
  const char *log_path;
} kit_place;

kit_result adapter_kit_build(const adapter_request *request, const char *cxx,
                             const GPtrArray *headers, const char *output, kit_place place);

/* Checks that the adapter sees the steps of a sample, and gives the stock object when all run. */
kit_result adapter_kit_check(const adapter_request *request, const char *adapter, kit_place place);

#endif
