/* The stated limits, all well above real use. docs/protocol.md lists them. */
#ifndef BISECT_QUOTA_H
#define BISECT_QUOTA_H

enum {
  QUOTA_SESSIONS = 10000,
  QUOTA_TRIALS = 100000,     /* of a session */
  QUOTA_PIPELINES = 1000000, /* of a trial */
  QUOTA_NAMES = 1000000,     /* pass spellings, or probe jobs, of a trial */
  QUOTA_STEPS = 100000000,   /* of a pipeline */
  QUOTA_JOBS = 100000,       /* of one GetJobs */

  QUOTA_SESSION_NAME_BYTES = 100,
  QUOTA_NAME_BYTES = 16 << 10,
  QUOTA_TEXT_BYTES = 1 << 20,
  QUOTA_PIPELINE_BYTES = 128 << 10,
  QUOTA_OPTIONS_BYTES = 512 << 10,
  QUOTA_BUILD_BYTES = 2 << 20,

  /* What the daemon puts in a reply, so that the whole stays within a message. */
  QUOTA_PAGE_BYTES = 1 << 20,
  QUOTA_STOPS_BYTES = 1 << 20,
  QUOTA_LEFT_OUT_BYTES = 256 << 10,
};

#endif
