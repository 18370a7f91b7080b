#include "client/shared/ways.h"

#include "client/shared/files.h"

static const char *const names[] = {
    [WAY(ADAPTER)] = "adapter", [WAY(FLAGS)] = "flags", [WAY(FILE)] = "file"};

const char *ways_name(PB(Way__Kind) kind) {
  return kind < G_N_ELEMENTS(names) ? names[kind] : "unknown";
}

const char *ways_describe(PB(Way__Kind) kind) {
  if (kind == WAY(ADAPTER))
    return "by step, from inside the compiler";
  return kind == WAY(FLAGS) ? "by step, with stock flags alone" : "by file, against -O0";
}

bool ways_read_best(PB(Way__Kind) *best, GError **error) {
  const char *wanted = g_getenv(ENV_WAY) ?: "";
  for (*best = WAY(ADAPTER); *best < G_N_ELEMENTS(names); ++*best)
    if (!*wanted || g_str_equal(wanted, names[*best]))
      return true;
  return error_set(error, ENV_WAY " must be adapter, flags or file, not '%s'", wanted);
}
