#include "client/compiler/gcc/probe.h"

#include "client/compiler/gcc/memory_file.h"
#include "client/compiler/gcc/steps.h"
#include "client/preload/trace_format.h"

/* Loops, a switch, calls, a clone and a cold path, so that most passes have work. A kernel's
 * target has no floating point. */
static const char sample[] =
    "void stop(void) __attribute__((cold, noreturn));\n"
    "static __attribute__((noinline)) int scale(int *p, int by) { return *p * by; }\n"
    "int sample(int *a, int *b, int n, int x) {\n"
    "  int i;\n"
    "  for (i = 0; i < n; i++) a[i] += b[i] > 0 ? b[i] : 1;\n"
    "  switch (n) { case 1: n = 7; break; case 2: stop(); case 5: n = a[1]; break; }\n"
    "  return x * scale(&n, 3) + scale(a, 3);\n"
    "}\n";

typedef struct probing {
  const tool_call *call;
  /* The driver, and the options that choose the target. */
  const GPtrArray *driver;
} probing;

static gcc_attempt compile_sample(const probing *self, const GArray *passes, const char *options) {
  g_autoptr(memory_file) source = memory_file_new(bytes_of(sample));
  g_autoptr(GPtrArray) arguments = arguments_copy((char **)self->driver->pdata);
  g_ptr_array_extend_and_steal(
      arguments,
      arguments_copy((char *[]){"-S", "-o", "/dev/null", "-x", "cpp-output", source->path, NULL}));
  g_autoptr(repeated_run) run = repeated_run_new(self->call, false);
  return gcc_attempt_run(run, arguments, passes, options, NULL);
}

/* Whether the sample compiles with the first `count` passes off, and its functions are listed. */
static bool works_without(const probing *self, const GArray *passes, guint count) {
  g_autoptr(GString) options = g_string_new("-O3 -g");
  int last_stage = 0;
  for (guint i = 0; i < passes->len; i++) {
    last_stage = MAX(last_stage, gcc_pass_at(passes, i)->stage);
    if (i < count && !gcc_pass_is_required(gcc_pass_at(passes, i)))
      gcc_steps_spell_pass(gcc_pass_at(passes, i), options);
  }
  g_auto(gcc_attempt) attempt = compile_sample(self, passes, options->str);
  const GArray *functions = attempt.functions.of_stage[last_stage];
  return attempt.wait_status == 0 && functions && functions->len;
}

/* Makes required each pass that the sample does not compile without. Returns false if that does not
 * help. */
static bool keep_needed_passes(const probing *self, GArray *passes) {
  enum { MAX_NEEDED = 12 };
  for (int needed = 0; !works_without(self, passes, passes->len); needed++) {
    if (needed == MAX_NEEDED || !works_without(self, passes, 0))
      return false;
    guint low = 0;
    for (guint high = passes->len; high - low > 1;) {
      guint middle = low + (high - low) / 2;
      *(works_without(self, passes, middle) ? &low : &high) = middle;
    }
    gcc_pass_at(passes, low)->kind = GCC_PASS_REQUIRED;
  }
  return true;
}

static GArray *find_passes(const probing *self) {
  g_auto(gcc_attempt) optimized = compile_sample(self, NULL, "-fdump-passes -O3 -fipa-pta");
  g_auto(gcc_attempt) unoptimized = compile_sample(self, NULL, "-fdump-passes -O0");
  g_autoptr(GArray) passes =
      gcc_passes_from_listings(optimized.messages->str, unoptimized.messages->str);
  return passes->len && keep_needed_passes(self, passes) ? g_steal_pointer(&passes) : NULL;
}

/* The files that these runs read are no inputs of the job. */
static GArray *find_passes_untraced(const probing *self) {
  g_autofree char *trace = g_strdup(getenv(ENV_TRACE_FILE));
  unsetenv(ENV_TRACE_FILE);
  GArray *passes = find_passes(self);
  if (trace)
    setenv(ENV_TRACE_FILE, trace, 1);
  return passes;
}

/* Returns NULL if the flags do not work. */
static GArray *recall_or_find(const tool_call *self, const Tree__Compiler *compiler,
                              const GPtrArray *target_options) {
  g_autoptr(GPtrArray) driver = arguments_copy((char *[]){self->argv[0], NULL});
  digest name = digest_of(compiler->name.data, compiler->name.len);
  for (size_t i = 0; i < compiler->n_files; i++) {
    g_autofree char *file = bytes_to_text(compiler->files[i]);
    file_digest_identity(file, &name);
  }
  for (guint i = 0; target_options && i < target_options->len; i++) {
    digest_add_text(&name, target_options->pdata[i]);
    arguments_add(driver, target_options->pdata[i], NULL);
  }
  g_autofree char *path =
      g_strdup_printf("%s/compilers/%s.passes", self->folder, digest_to_hex(name).text);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL)) {
    g_autoptr(GArray) found = find_passes_untraced(&(probing){self, driver});
    if (!found)
      return NULL;
    text = gcc_passes_to_text(found);
    file_publish(path, text, strlen(text), NULL);
  }
  return gcc_passes_from_text(text);
}

bool gcc_probe_flags(const tool_call *self, G_GNUC_UNUSED const char *program,
                     Tree__Compiler *compiler) {
  g_autoptr(GArray) passes = recall_or_find(self, compiler, NULL);
  return passes != NULL;
}

/* A target may need a pass only for some of its extensions. If the options for those are wrong,
 * the compile itself will say so. */
GArray *gcc_probe_passes(const tool_call *self, const command *compile,
                         const Tree__Compiler *compiler) {
  g_autoptr(GPtrArray) target_options = g_ptr_array_new();
  for (guint i = 1; i < compile->arguments->len; i++)
    if (compile->options[i] && g_str_has_prefix(compile->options[i], "-m"))
      g_ptr_array_add(target_options, compile->arguments->pdata[i]);
  GArray *passes =
      recall_or_find(self, compiler, target_options) ?: recall_or_find(self, compiler, NULL);
  if (!passes) {
    GError *error = NULL;
    error_set(&error, "%s no longer lists its passes", self->program);
    call_fail(error);
  }
  return passes;
}
