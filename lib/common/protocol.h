/* Short names for the protocol's generated types, and views of its `bytes` fields. */
#ifndef LIB_COMMON_PROTOCOL_H
#define LIB_COMMON_PROTOCOL_H

#include <stdbool.h>
#include <string.h>

#include "proto/bisect/v1/bisect.pb-c.h"

/* PB(Trial) is the type, and PB_(TRIAL__INIT) or PB_(VERDICT__VERDICT_BAD) a constant. */
#define PB(type) Bisect__V1__##type
#define PB_(constant) BISECT__V1__##constant

/* gRPC refuses larger messages by default, in every language. */
#define PROTOCOL_MAX_MESSAGE_BYTES (4U << 20)

/* Adapters ignore any more of Audit.examples. */
#define AUDIT_MAX_EXAMPLES 32

/* A pipeline with more reports none in Pipeline.functions. */
#define PIPELINE_MAX_FUNCTIONS 24000

typedef ProtobufCBinaryData bytes;

/* The arguments that "%.*s" takes. */
#define BYTES_ARG(value) (int)(value).len, (value).len ? (const char *)(value).data : ""

/* Borrows `text`, which may be NULL. */
static inline bytes bytes_of(const char *text) {
  return (bytes){text ? strlen(text) : 0, (uint8_t *)text};
}

static inline int bytes_compare(bytes a, bytes b) {
  size_t common = a.len < b.len ? a.len : b.len;
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool bytes_equal(bytes a, bytes b) {
  return a.len == b.len && bytes_compare(a, b) == 0;
}

static inline bool bytes_has_prefix(bytes text, const char *prefix) {
  return text.len >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

/* A key for GetJobs, which asks for the default plan of jobs that the census does not know. */
#define JOB_KEY_DEFAULT "\n"

/* The key of the job that runs a pipeline, borrowed from it. */
static inline bytes pipeline_job_key(const PB(Pipeline) *pipeline) {
  return pipeline->job.len ? pipeline->job : pipeline->key;
}

#define WAY(name) PB_(WAY__KIND__KIND_##name)
#define GRAIN(name) PB_(PLAN__MIX__GRAIN__GRAIN_##name)
/* The pass of the one step that a pipeline has in WAY(FILE). */
#define WHOLE_FILE_PASS "optimization"

static inline PB(Way__Kind) way_kind(const PB(Way) *way) { return way ? way->kind : WAY(ADAPTER); }

static inline PB(Way__Kind) pipeline_way(const PB(Pipeline) *pipeline) {
  return way_kind(pipeline->way);
}

static inline bool pipeline_is_limit_only(const PB(Pipeline) *pipeline) {
  return pipeline->way && pipeline->way->limit_only;
}

static inline bool options_have_baseline(const PB(Options) *options) {
  return options->good_compiler.len || options->good_flags.len;
}

/* The gRPC status codes that this project sends or acts on. */
typedef enum rpc_code {
  RPC_OK = 0,
  RPC_CANCELLED = 1,
  RPC_UNKNOWN = 2,
  RPC_INVALID_ARGUMENT = 3,
  RPC_DEADLINE_EXCEEDED = 4,
  RPC_NOT_FOUND = 5,
  RPC_ALREADY_EXISTS = 6,
  RPC_PERMISSION_DENIED = 7,
  RPC_RESOURCE_EXHAUSTED = 8,
  RPC_FAILED_PRECONDITION = 9,
  RPC_ABORTED = 10,
  RPC_OUT_OF_RANGE = 11,
  RPC_UNIMPLEMENTED = 12,
  RPC_INTERNAL = 13,
  RPC_UNAVAILABLE = 14,
  RPC_UNAUTHENTICATED = 16,
} rpc_code;

#endif
