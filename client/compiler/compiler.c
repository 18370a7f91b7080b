#include "client/compiler/compiler.h"

#include <fcntl.h>
#include <unistd.h>

#include "client/compiler/adapter_kit.h"
#include "client/compiler/by_file.h"
#include "client/compiler/examine.h"
#include "client/compiler/stock.h"
#include "client/shared/known_warnings.h"
#include "lib/common/variables.h"

static void drop_adapter(Tree__Compiler *compiler, bytes why_not) {
  g_free(compiler->adapter.data);
  g_free(compiler->why_not.data);
  compiler->adapter = (bytes){0};
  compiler->why_not = why_not;
}

static PB(Way__Kind) choose_other_way(const tool_call *self, const char *program,
                                      Tree__Compiler *compiler) {
  const compiler_family *family = self->family;
  if (self->current.trial->best_way <= WAY(FLAGS) && family->probe_flags &&
      family->probe_flags(self, program, compiler))
    return WAY(FLAGS);
  bool is_cc_like = !family->is_driver || family->is_driver(self->tool_name);
  return is_cc_like ? WAY(FILE) : WAY(ADAPTER);
}

static Tree__Compiler *examine(const tool_call *self, const char *program) {
  Tree__Compiler *compiler = message_new(&tree__compiler__descriptor);
  MESSAGE_APPEND(compiler, files, bytes_copy(bytes_of(program)));
  self->family->examine(self, program, compiler);
  bool audit = self->current.trial->audit;
  if (audit && !(self->family->capabilities & FAMILY_AUDITS))
    drop_adapter(compiler, bytes_printf("an audit needs a compiler that is based on LLVM, not %.*s",
                                        BYTES_ARG(compiler->name)));
  else if (!examine_wants_adapter(self))
    drop_adapter(compiler, bytes_printf(ENV_WAY " is set"));
  if (!audit && !compiler->adapter.len)
    compiler->way = choose_other_way(self, program, compiler);
  return compiler;
}

/* Returns NULL if there is no record, or if its adapter has since gone from the cache. */
static Tree__Compiler *read_record(const char *path) {
  AUTO_MESSAGE Tree__Compiler *compiler = file_read_message(path, &tree__compiler__descriptor);
  if (!compiler || !compiler->name.len)
    return NULL;
  g_autofree char *adapter = bytes_to_text(compiler->adapter);
  return adapter[0] && access(adapter, F_OK) != 0 ? NULL : g_steal_pointer(&compiler);
}

Tree__Compiler *compiler_identify(const tool_call *self) {
  g_autofree char *real = realpath(self->program, NULL);
  const char *program = real ? real : self->program;
  digest name = digest_of(self->current.trial->modules.data, self->current.trial->modules.len);
  g_autofree char *kit_id = adapter_kit_path(self, ADAPTER_KIT_ID);
  file_digest_identity(kit_id, &name);
  file_digest_identity(program, &name);
  if (self->current.trial->best_way)
    digest_add_number(&name, self->current.trial->best_way);
  g_autofree char *path =
      g_build_filename(self->folder, "compilers", digest_to_hex(name).text, NULL);
  Tree__Compiler *compiler = read_record(path);
  if (compiler)
    return compiler;

  /* The first compiles of a parallel build all get here, and one does the work. */
  g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
  int lock = file_lock(lock_path, O_RDWR);
  compiler = read_record(path);
  if (!compiler) {
    compiler = examine(self, program);
    file_publish_message(path, compiler, NULL);
  }
  if (lock >= 0)
    close(lock);
  return compiler;
}

bool compiler_is_searched(const Tree__Compiler *compiler) {
  return compiler->adapter.len || compiler->way;
}

int compiler_run(const tool_call *self, const command *compile, GPtrArray *arguments,
                 const Tree__Compiler *compiler) {
  if (compiler->adapter.len) {
    self->family->apply_plan(compile, arguments, compiler);
    return call_run(self, (char **)arguments->pdata);
  }
  /* Only an adapter can tell the warnings that a plan has caused from the others. */
  if (getenv(ENV_KNOWN_WARNINGS) && !self->current.trial->link_failure_may_be_bug)
    command_insert(compile, arguments, "-w", NULL);
  return compiler->way == WAY(FLAGS)
             ? self->family->run_with_flags(self, compile, arguments, compiler)
             : by_file_run(self, compile, arguments, compiler);
}

void compiler_digest(const Tree__Compiler *compiler, digest *sum) {
  if (compiler->way)
    digest_add_number(sum, compiler->way);
  for (size_t i = 0; i < compiler->n_files; i++) {
    g_autofree char *path = bytes_to_text(compiler->files[i]);
    file_digest_identity(path, sum);
  }
}

bool compiler_add_switch(const tool_call *self, const Tree__Compiler *compiler,
                         GPtrArray *arguments) {
  g_autofree char *flags =
      stock_switch_flags(compiler->name, (PB(Switch))self->current.trial->experiment->flags);
  if (!flags)
    return false;
  g_auto(GStrv) words = g_strsplit(flags, " ", -1);
  g_ptr_array_extend_and_steal(arguments, arguments_copy(words));
  if (self->family->allow_unused_options)
    arguments_add(arguments, self->family->allow_unused_options, NULL);
  return true;
}

/* A later trial may begin while this job runs. So the adapter is given the id of the trial whose
 * plan is in the job's record, and does not read the trial file. */
void compiler_tell_adapter(const tool_call *self, const Tree__Compiler *compiler, bytes key,
                           bytes source) {
  const Tree__Orders *trial = self->current.trial;
  g_autofree char *server = bytes_to_text(trial->server);
  g_autofree char *job = bytes_to_text(key);
  g_autofree char *path = bytes_to_text(source);
  g_autofree char *relative = path[0] == '/' ? path_relative(path, self->root) : NULL;
  g_autofree char *name = bytes_to_text(compiler->name);
  setenv(ENV_TRIAL, trial->trial, 1);
  setenv(ENV_SERVER, server, 1);
  setenv(ENV_JOB, job, 1);
  setenv(ENV_SOURCE, relative ? relative : path, 1);
  setenv(ENV_COMPILER, name, 1);
}
