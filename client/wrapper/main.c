/* bisect-wrapper PROGRAM ARGV0 [ARGUMENT...]
 *
 * Stands in for a compiler, linker or archiver during a trial, or for a program that may be one.
 * The preload library puts it there. Called by any other name, it is that compiler on a distcc
 * worker.
 */
#include <stdio.h>
#include <unistd.h>

#include "client/compiler/family.h"
#include "client/compiler/recognise.h"
#include "client/job/caught.h"
#include "client/wrapper/alone.h"
#include "client/wrapper/compile.h"
#include "client/wrapper/distcc.h"
#include "client/wrapper/held.h"
#include "client/wrapper/link.h"
#include "client/wrapper/unknown_program.h"
#include "client/wrapper/worker.h"
#include "lib/common/variables.h"

/* sccache compiles in a server, outside the trial, and keeps the result. So its compiler is run
 * directly. */
static void skip_sccache(const tool_call *self) {
  if (self->argv[1] && self->argv[1][0] != '-')
    execvp(self->argv[1], self->argv + 1);
}

/* A program that the build has made changes with the plan, so without a tool's name it is taken for
 * a generator, even if it compiles. */
static tool_identity identify(const tool_call *self) {
  tool_identity named = tool_at(self->program);
  if (call_program_is_new(self) && (named.kind == TOOL_NONE || self->current.trial->testing))
    return named;
  return recognise_program(self->program, self->folder);
}

static bool is_left_alone(const tool_call *self) {
  const Tree__Orders *trial = self->current.trial;
  /* A compiler or linker that the build has made is the program under test. */
  if (trial->testing && self->tool_name && call_program_is_new(self))
    return true;
  /* An audit cannot sort out later, as a search does, which compiles of configure were probes. */
  return trial->audit && getenv(ENV_CONFIGURE);
}

int main(int argc, char **argv) {
  if (argc > 0 && !g_str_equal(path_name(argv[0]), "bisect-wrapper"))
    worker_main(argv);
  if (argc < 3) {
    fputs("bisect-wrapper is run for you by bisectctl; see bisectctl --help\n", stderr);
    return 2;
  }
  if (getenv(ENV_ALONE))
    alone_main(getenv(ENV_ALONE), argv[1], argv + 2);
  tool_call self = {.program = argv[1], .argv = argv + 2};
  const char *trial_file = getenv(ENV_TRIAL_FILE);
  if (!trial_file || !trial_file[0])
    call_pass_on(&self, self.argv);
  self.folder = g_path_get_dirname(trial_file);
  if (!plan_file_read(self.folder, &self.current))
    call_pass_on(&self, self.argv);
  self.root = bytes_to_text(self.current.trial->root);
  tool_identity called = identify(&self);
  family_set_tool(&self, called);
  if (is_left_alone(&self)) {
    setenv(ENV_WRAPPER, "", 1);
    call_pass_on(&self, self.argv);
  }

  if (getenv(ENV_HELD_LINK) && called.kind != TOOL_LINKER)
    call_pass_on(&self, self.argv);

  switch (called.kind) {
  case TOOL_COMPILER:
    if (family_tool_is_driver(called))
      call_exit(compile_intercept(&self, NULL));
    call_exit(self.family->run_tool(&self));
  case TOOL_LINKER:
    call_exit(link_intercept(&self));
  case TOOL_ARCHIVER:
    call_exit(archive_intercept(&self));
  case TOOL_DISTCC:
    caught_note(CAUGHT_COMPILE);
    call_exit(distcc_intercept(&self));
  case TOOL_SCCACHE:
    skip_sccache(&self);
    break;
  case TOOL_NONE:
    call_exit(unknown_program_run(&self));
  }
  call_pass_on(&self, self.argv);
}
