#include "client/compiler/by_file.h"

#include "client/job/own_pipeline.h"

/* The last level on a command line prevails. */
static void add_last(const command *compile, GPtrArray *arguments, const char *flag) {
  guint end = arguments->len;
  g_ptr_array_find_with_equal_func(arguments, "--", g_str_equal, &end);
  g_ptr_array_insert(arguments, (gint)end, g_strdup(compile->msvc_style ? "/Od" : flag));
}

int by_file_run(const tool_call *self, const command *compile, GPtrArray *arguments,
                const Tree__Compiler *compiler) {
  bisect_pipeline *pipeline = own_pipeline_open(compiler, BISECT_STAGE_COMPILE);
  if (!own_pipeline_should_run(pipeline,
                               (bisect_step){.pass = WHOLE_FILE_PASS, .unit = BISECT_UNIT_MODULE}))
    add_last(compile, arguments, "-O0");
  int status = call_run(self, (char **)arguments->pdata);
  own_pipeline_end(pipeline, status);
  return status;
}
