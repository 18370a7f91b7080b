#include "client/compiler/gcc/link.h"

#include <sys/wait.h>
#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/job/job_key.h"
#include "client/job/warnings.h"
#include "client/shared/ways.h"
#include "lib/common/variables.h"

/* The path of the note by which a link and its stages talk. It holds the link's Record. */
#define ENV_LINK_NOTE "BISECT_GCC_LINK"

static void write_note(const Tree__Record *record) {
  GError *error = NULL;
  if (!file_publish_message(getenv(ENV_LINK_NOTE), record, &error))
    call_fail(error);
}

static Tree__Record *read_note(void) {
  const char *path = getenv(ENV_LINK_NOTE);
  return path ? file_read_message(path, &tree__record__descriptor) : NULL;
}

static bool has_gimple(const Tree__Record *record) {
  for (size_t i = 0; i < record->n_ingredients; i++)
    if (record->ingredients[i]->gimple)
      return true;
  return false;
}

void gcc_link_begin(const tool_call *self, G_GNUC_UNUSED const link_line *line,
                    Tree__Record *record, G_GNUC_UNUSED GPtrArray *arguments) {
  unsetenv(ENV_LINK_NOTE);
  /* GCC's driver sets the variable. A link that already has pipelines is another family's. */
  if (!getenv("COLLECT_LTO_WRAPPER") || record->setup_digest.len)
    return;
  AUTO_MESSAGE Tree__Record *named = message_copy(record);
  job_key_name_link(self, named);
  Tree__Record note = *named;
  note.n_ingredients = 0;
  g_autofree char *path = g_strdup_printf("%s/scratch/%d.link", self->folder, (int)getpid());
  setenv(ENV_LINK_NOTE, path, 1);
  write_note(&note);
  if (has_gimple(record))
    job_key_name_link(self, record);
}

static void swap_bytes(bytes *a, bytes *b) {
  bytes kept = *a;
  *a = *b;
  *b = kept;
}

int gcc_link_end(Tree__Record *record, int wait_status) {
  const char *path = getenv(ENV_LINK_NOTE);
  AUTO_MESSAGE Tree__Record *note = read_note();
  if (!path || !note)
    return wait_status;
  unlink(path);
  if (note->why.len)
    swap_bytes(&record->why, &note->why);
  if (!note->setup_digest.len)
    return wait_status;
  swap_bytes(&record->key, &note->key);
  swap_bytes(&record->plan_digest, &note->plan_digest);
  swap_bytes(&record->setup_digest, &note->setup_digest);
  swap_bytes(&record->input_digest, &note->input_digest);
  record->in_experiment = note->in_experiment;
  message_free(record->names);
  record->names = g_steal_pointer(&note->names);
  return wait_status && note->status ? W_EXITCODE((int)note->status, 0) : wait_status;
}

/* The first stage runs alone, so nothing else is writing the note. */
static void become_searched(const tool_call *self, Tree__Record *note,
                            const Tree__Compiler *compiler) {
  digest setup = {{0}};
  compiler_digest(compiler, &setup);
  note->setup_digest = bytes_copy(digest_to_bytes(&setup));
  write_note(note);
  /* A link that hangs writes no final record, so the journal learns now that it has pipelines. */
  call_journal(self, note);
}

/* With -fno-use-linker-plugin the stages run before the linker does. */
static _Noreturn void leave_out(const tool_call *self, const command *stage) {
  char *object = path_absolute(stage->source ? stage->source : ".");
  AUTO_MESSAGE Tree__Record *record = call_record(self, TREE__RECORD__KIND__UNSEARCHED,
                                                  g_strconcat("unsearched ", object, NULL), "");
  record->source = bytes_of(object);
  record->why =
      bytes_copy(bytes_of("the link-time optimization of this object and the others in its link is "
                          "searched only with the linker's plugin (-fuse-linker-plugin)"));
  call_journal(self, record);
  call_pass_on(self, self->argv);
}

int gcc_link_stage(const tool_call *self, const command *stage) {
  AUTO_MESSAGE Tree__Record *note = read_note();
  if (!note)
    leave_out(self, stage);
  AUTO_MESSAGE Tree__Compiler *compiler = compiler_identify(self);
  if (!compiler->adapter.len && compiler->way != WAY(FLAGS)) {
    g_free(note->why.data);
    note->why = bytes_copy(compiler->why_not);
    write_note(note);
    call_pass_on(self, self->argv);
  }
  if (!note->setup_digest.len)
    become_searched(self, note, compiler);
  setenv(ENV_WORK_TREE, self->root, 1);
  compiler_tell_adapter(self, compiler, note->key, note->output);
  warnings_tell_adapter(self, note->key, true);
  g_autoptr(GPtrArray) arguments = arguments_copy(self->argv);
  if (note->in_experiment)
    compiler_add_switch(self, compiler, arguments);
  int status = compiler_run(self, stage, arguments, compiler);
  /* The linker turns every failure into status 1. */
  if (WIFEXITED(status) && WEXITSTATUS(status) > 1) {
    note->status = (uint32_t)WEXITSTATUS(status);
    write_note(note);
  }
  return status;
}
