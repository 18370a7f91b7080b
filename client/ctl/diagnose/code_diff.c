#include "client/ctl/diagnose/code_diff.h"

#include "client/ctl/base/secrets.h"

/* Returns the quoted path of a copy, less any secret. */
static const char *write_copy(bundle_draft *draft, const char *content) {
  g_autofree char *blanked = g_strdup(content);
  draft->blanked |= secrets_blank(draft->secrets, blanked, strlen(blanked));
  const char *copy = draft_scratch(draft, "");
  file_publish(copy, blanked, strlen(blanked), NULL);
  return draft_quote(draft, copy);
}

static const char *run_diff(bundle_draft *draft, const char *heading, code_diff_text before,
                            code_diff_text after) {
  enum { STATUS_DIFFERENT = 1 };
  const char *options =
      heading ? draft_printf(draft, "-au -F %s", draft_quote(draft, heading)) : "-au";
  const char *left = write_copy(draft, before.content), *right = write_copy(draft, after.content);
  const char *output = draft_scratch(draft, ".diff");
  program_run result;
  draft_shell(draft,
              draft_printf(draft, "diff %s -L %s -L %s %s %s >%s", options, before.label,
                           after.label, left, right, draft_quote(draft, output)),
              &result);
  bool compared = result.ran.status <= STATUS_DIFFERENT && !result.ran.timed_out;
  return compared ? draft_read(draft, output) : NULL;
}

const char *code_diff_write_texts(bundle_draft *draft, const char *heading, code_diff_text before,
                                  code_diff_text after, const char *name) {
  const char *diff =
      before.content && after.content ? run_diff(draft, heading, before, after) : NULL;
  if (diff)
    draft_write(draft, name, diff);
  else
    draft_note(draft, "There is no %s, because diff failed or is not installed.",
               draft_code(draft, name));
  return diff;
}

const char *code_diff_write(bundle_draft *draft, const stock_operations *stock, const char *before,
                            const char *after, const char *name) {
  g_autofree char *left = NULL, *right = NULL;
  g_file_get_contents(draft_path(draft, before), &left, NULL, NULL);
  g_file_get_contents(draft_path(draft, after), &right, NULL, NULL);
  g_autofree char *bare_left = left ? stock_strip_noise(&stock->noise, left) : NULL;
  g_autofree char *bare_right = right ? stock_strip_noise(&stock->noise, right) : NULL;
  /* The step may have changed nothing but metadata. */
  bool keeps_noise = g_strcmp0(bare_left, bare_right) == 0;
  return code_diff_write_texts(draft, stock->function_heading,
                               (code_diff_text){before, keeps_noise ? left : bare_left},
                               (code_diff_text){after, keeps_noise ? right : bare_right}, name);
}
