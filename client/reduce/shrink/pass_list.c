#include "client/reduce/shrink/pass_list.h"

static void pass_free(void *pointer) {
  pipeline_pass *self = pointer;
  g_free(self->spelling);
  g_free(self->name);
  g_ptr_array_unref(self->managers);
  g_free(self);
}

static void *share_text(const void *text, G_GNUC_UNUSED void *data) {
  return g_ref_string_acquire((char *)text);
}

GPtrArray *pass_list_parse(const char *text) {
  GPtrArray *passes = g_ptr_array_new_with_free_func(pass_free);
  g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func((GDestroyNotify)g_ref_string_release);
  while (*text) {
    size_t length = strcspn(text, ",()");
    if (text[length] == '(') {
      g_ptr_array_add(open, g_ref_string_new_len(text, (gssize)length));
    } else if (length) {
      pipeline_pass *pass = g_new(pipeline_pass, 1);
      *pass = (pipeline_pass){g_strndup(text, length), g_strndup(text, strcspn(text, "<,()")),
                              g_ptr_array_copy(open, share_text, NULL)};
      g_ptr_array_add(passes, pass);
    }
    if (text[length] == ')' && open->len)
      g_ptr_array_remove_index(open, open->len - 1);
    text += length + (text[length] != '\0');
  }
  return passes;
}

/* Returns the index of the first manager that is spelled. */
static guint first_manager(const pipeline_pass *pass, bool plain) {
  for (guint i = 0; plain && i < pass->managers->len; i++)
    if (g_str_has_prefix(pass->managers->pdata[i], "function"))
      return i;
  return 0;
}

char *pass_list_spell(const GPtrArray *passes, const bool *chosen, bool plain) {
  GString *text = g_string_new(NULL);
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  for (guint i = 0; i < passes->len; i++) {
    const pipeline_pass *pass = passes->pdata[i];
    if (!chosen[i])
      continue;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint at = first_manager(pass, plain); at < pass->managers->len; at++)
      if (!plain || !g_str_has_prefix(pass->managers->pdata[at], "devirt"))
        g_ptr_array_add(wanted, pass->managers->pdata[at]);
    guint shared = 0;
    while (shared < MIN(open->len, wanted->len) && open->pdata[shared] == wanted->pdata[shared])
      shared++;
    for (; open->len > shared; g_ptr_array_remove_index(open, open->len - 1))
      g_string_append_c(text, ')');
    g_string_append(text, text->len ? "," : "");
    while (open->len < wanted->len) {
      char *manager = wanted->pdata[open->len];
      g_string_append_printf(text, "%.*s(", (int)strcspn(manager, plain ? "<" : ""), manager);
      g_ptr_array_add(open, manager);
    }
    g_string_append(text, pass->spelling);
  }
  for (guint i = 0; i < open->len; i++)
    g_string_append_c(text, ')');
  return g_string_free(text, FALSE);
}
