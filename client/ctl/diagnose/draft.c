#include "client/ctl/diagnose/draft.h"

#include <sys/stat.h>

#include "client/compiler/stock_flags.h"
#include "client/ctl/base/secrets.h"
#include "client/ctl/tree/environment.h"
#include "client/shared/command.h"
#include "lib/support/text.h"

bundle_draft *draft_new(driver *work, GError **error) {
  g_autofree char *root = g_dir_make_tmp("bisect-bundle.XXXXXX", error);
  if (!root)
    return NULL;
  bundle_draft *self = g_new(bundle_draft, 1);
  *self = (bundle_draft){.work = work,
                         .root = path_absolute(root),
                         .parts = OUTPUT_BUNDLE,
                         .secrets = secrets_new(),
                         .notes = g_ptr_array_new(),
                         .texts = g_ptr_array_new_with_free_func(g_free)};
  self->folder = draft_scratch(self, "");
  mkdir(self->folder, 0700);
  return self;
}

void draft_free(bundle_draft *self) {
  folder_remove(self->root);
  g_free(self->root);
  g_ptr_array_unref(self->secrets);
  g_ptr_array_unref(self->notes);
  g_ptr_array_unref(self->texts);
  g_clear_error(&self->failure);
  g_free(self);
}

/* Where to put an error, so that only the first is kept. */
static GError **first_failure(bundle_draft *self) { return self->failure ? NULL : &self->failure; }

/* ---- Text ---- */

const char *draft_keep(bundle_draft *self, char *text) {
  g_ptr_array_add(self->texts, text);
  return text;
}

const char *draft_printf(bundle_draft *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return draft_keep(self, text);
}

void draft_add_line(bundle_draft *self, GPtrArray *lines, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(lines, (char *)draft_keep(self, g_strdup_vprintf(format, arguments)));
  va_end(arguments);
}

const char *draft_code_bytes(bundle_draft *self, bytes text) {
  g_autofree char *copy = bytes_to_text(text);
  self->blanked |= secrets_blank(self->secrets, copy, text.len);
  return draft_keep(self, prose_code(bytes_of(copy)));
}

const char *draft_code(bundle_draft *self, const char *text) {
  return draft_code_bytes(self, bytes_of(text));
}

const char *draft_prose(bundle_draft *self, const char *prose) {
  char *copy = g_strdup(prose);
  self->blanked |= secrets_blank(self->secrets, copy, strlen(copy));
  return draft_keep(self, copy);
}

const char *draft_plain(bundle_draft *self, const char *prose) {
  return draft_keep(self, prose_plain(prose));
}

void draft_note(bundle_draft *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *note = draft_keep(self, g_strdup_vprintf(format, arguments));
  va_end(arguments);
  if (!g_ptr_array_find_with_equal_func(self->notes, note, g_str_equal, NULL))
    g_ptr_array_add(self->notes, (char *)note);
}

/* The later lines quote the build's output, which may hold anything. */
void draft_note_error(bundle_draft *self, const char *what, const GError *error) {
  bytes line = {strcspn(error->message, "\n"), (uint8_t *)error->message};
  draft_note(self, "%s: %s.", what, draft_code_bytes(self, line));
}

const char *draft_match(bundle_draft *self, const char *pattern, const char *text) {
  char *found = text_first_match(pattern, text);
  return found ? draft_keep(self, found) : NULL;
}

const char *draft_quote(bundle_draft *self, const char *word) {
  return draft_keep(self, flags_quote_word(word));
}

/* ---- Files ---- */

const char *draft_scratch(bundle_draft *self, const char *suffix) {
  return draft_printf(self, "%s/%u%s", self->root, self->scratch_names++, suffix);
}

const char *draft_path(bundle_draft *self, const char *name) {
  return draft_printf(self, "%s/%s", self->folder, name);
}

const char *draft_read(bundle_draft *self, const char *path) {
  char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  return draft_keep(self, text);
}

static void write_blanked(bundle_draft *self, const char *name, char *content, size_t size) {
  self->blanked |= secrets_blank(self->secrets, content, size);
  file_publish(draft_path(self, name), content, size, first_failure(self));
}

void draft_write(bundle_draft *self, const char *name, const char *text) {
  g_autofree char *copy = g_strdup(text);
  write_blanked(self, name, copy, strlen(copy));
}

bool draft_copy_in(bundle_draft *self, const char *name, const char *path) {
  g_autofree char *content = NULL;
  gsize size;
  if (g_file_get_contents(path, &content, &size, NULL))
    write_blanked(self, name, content, size);
  return content != NULL;
}

bool draft_publish(bundle_draft *self, const char *output_folder, GError **error) {
  if (self->failure) {
    g_propagate_error(error, g_steal_pointer(&self->failure));
    return false;
  }
  return process_check(error) &&
         output_folder_fill(output_folder, self->parts, self->folder, error);
}

/* ---- Commands ---- */

static bool run(bundle_draft *self, process_spec how, program_run *result) {
  g_auto(GStrv) outside = environment_outside();
  how.folder = how.folder ? how.folder : self->folder;
  how.environment = how.environment ? how.environment : outside;
  how.log_path = draft_scratch(self, ".log");
  if (!process_run(&how, &result->ran, first_failure(self)))
    result->ran.status = 1;
  const char *log = draft_read(self, how.log_path);
  g_autofree char *title =
      how.shell_command ? g_strdup(how.shell_command) : arguments_quote(how.arguments);
  const char *heading = draft_printf(self, "$ %s\n", title);
  result->output = log && g_str_has_prefix(log, heading) ? log + strlen(heading) : "";
  return !process_failed(&result->ran);
}

bool draft_run(bundle_draft *self, const GPtrArray *arguments, const char *folder,
               char **environment, program_run *result) {
  process_spec how = driver_limits(self->work);
  how.program = arguments->pdata[0];
  how.arguments = arguments;
  how.folder = folder;
  how.environment = environment;
  return run(self, how, result);
}

bool draft_shell(bundle_draft *self, const char *line, program_run *result) {
  enum { TIMEOUT_FACTOR = 4, SLACK_MS = 10000 };
  process_spec how = driver_limits(self->work);
  how.shell_command = line;
  how.timeout_ms = TIMEOUT_FACTOR * how.timeout_ms + SLACK_MS;
  return run(self, how, result);
}
