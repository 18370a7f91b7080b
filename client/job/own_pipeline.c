#include "client/job/own_pipeline.h"

#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

static void print_error(G_GNUC_UNUSED void *data, const char *message) {
  fprintf(stderr, "bisectd: error: %s\n", message);
}

/* The library has printed the reason, and noted it for bisectctl. */
static int check(int result) {
  if (result < 0)
    _exit(EX_TEMPFAIL);
  return result;
}

bisect_pipeline *own_pipeline_open(const Tree__Compiler *compiler, bisect_stage stage) {
  return own_pipeline_open_part(compiler, stage, NULL);
}

bisect_pipeline *own_pipeline_open_part(const Tree__Compiler *compiler, bisect_stage stage,
                                        const char *key) {
  /* The wrapper does one job and exits. */
  static bisect_context *context;
  static PB(Way) way = PB_(WAY__INIT);
  context = context ?: bisect_context_new();
  bisect_context_set_log(context, print_error, NULL);
  way.kind = (PB(Way__Kind))compiler->way;
  way.limit_only = compiler->limit_only;
  way.why = compiler->why_not;
  bisect_pipeline *self;
  bisect_pipeline_info info = {.size = sizeof info, .key = key, .stage = stage};
  check(pipeline_open_in_way(context, &info, &way, &self));
  return self;
}

bool own_pipeline_should_run(bisect_pipeline *self, bisect_step step) {
  step.size = sizeof step;
  return check(bisect_should_run(self, &step));
}

void own_pipeline_count(bisect_pipeline *self, bisect_step step) {
  step.size = sizeof step;
  check(pipeline_count_step(self, &step));
}

void own_pipeline_end(bisect_pipeline *self, int wait_status) {
  if (wait_status == 0)
    check(bisect_pipeline_close(self));
}
