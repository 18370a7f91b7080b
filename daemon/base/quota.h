/* The daemon's limits, which keep one client from using up its memory or disk. All are well above
 * real use, and docs/reference/limits.md lists them. */
#ifndef DAEMON_BASE_QUOTA_H
#define DAEMON_BASE_QUOTA_H

#include "daemon/base/status.h"

/* Those that the configuration may change. */
typedef enum quota_kind {
  LIMIT_CONNECTIONS,
  LIMIT_WATCHERS,
  LIMIT_SESSIONS,
  LIMIT_TRIALS,    /* of a session */
  LIMIT_COUNTERS,  /* of a session */
  LIMIT_PIPELINES, /* of a trial */
  LIMIT_STEPS,     /* of a pipeline */
  LIMIT_COUNT,
} quota_kind;

typedef struct quota {
  uint64_t of[LIMIT_COUNT];
} quota;

extern const quota quota_defaults;

/* Fails with RPC_RESOURCE_EXHAUSTED if `amount` is over the limit. */
bool quota_check(const quota *self, quota_kind which, uint64_t amount, GError **error);

enum {
  /* The most that the configuration may ask for. Tables count their entries in 32 bits. */
  QUOTA_CEILING = 1000000000,

  QUOTA_NAMES = 1000000, /* pass spellings, rules or probe jobs of a trial */
  QUOTA_JOBS = 100000,   /* of one GetJobs */
  QUOTA_SIGHTINGS = 500, /* of a trial */
  QUOTA_SHARES = 1000,   /* of a session */
  QUOTA_CALLS = 1000,    /* under way on one connection */

  QUOTA_SESSION_NAME_BYTES = 100,
  QUOTA_TOKEN_BYTES = 100,
  QUOTA_NAME_BYTES = 16 << 10,
  QUOTA_TEXT_BYTES = 1 << 20,
  QUOTA_PIPELINE_BYTES = 128 << 10,
  QUOTA_OPTIONS_BYTES = 512 << 10,
  QUOTA_ACTIVITY_BYTES = 512 << 10,
  QUOTA_BUILD_BYTES = 2 << 20,
  QUOTA_SIGHTING_BYTES = 8 << 10,
  QUOTA_SIGHTINGS_BYTES = 512 << 10,

  /* What the daemon puts in a reply, so that the whole stays within a message. */
  QUOTA_PAGE_BYTES = 1 << 20,
  QUOTA_STOPS_BYTES = 1 << 20,
  QUOTA_LEFT_OUT_BYTES = 256 << 10,
  QUOTA_STOCK_CHECKS_BYTES = 128 << 10,
};

#endif
