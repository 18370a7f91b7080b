#include "client/ctl/report/reduction.h"

#include "client/ctl/base/secrets.h"

/* In the work tree, as a GVariant: the answer's identity, the failure, the texts and the checks. */
#define STATE_FILE "reduction"
#define STATE_TYPE "(ayuaayaay)"

static const size_t text_offsets[] = {
    offsetof(reduction, name),
    offsetof(reduction, text),
    offsetof(reduction, compiler),
    offsetof(reduction, flags),
    offsetof(reduction, reference_flags),
    offsetof(reduction, libraries),
    offsetof(reduction, crash_signature),
    offsetof(reduction, ir),
    offsetof(reduction, ir_command),
};
#define TEXT_AT(self, index) G_STRUCT_MEMBER(char *, self, text_offsets[index])

reduction *reduction_new(void) {
  reduction *self = g_new0(reduction, 1);
  self->checks = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void reduction_free(reduction *self) {
  if (!self)
    return;
  for (size_t i = 0; i < G_N_ELEMENTS(text_offsets); i++)
    g_free(TEXT_AT(self, i));
  g_ptr_array_unref(self->checks);
  g_free(self);
}

/* ---- In the work tree ---- */

static void add_step(GChecksum *sum, const PB(Culprit) *step) {
  if (!step)
    return;
  g_autoptr(GBytes) id = message_pack(step->step->id);
  g_checksum_update(sum, step->pipeline->key.data, (gssize)step->pipeline->key.len);
  g_checksum_update(sum, g_bytes_get_data(id, NULL), (gssize)g_bytes_get_size(id));
}

/* Returns what tells this answer from any other that the session may reach after `undo`. */
static char *identify(const session_answer *answer) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  add_step(sum, answer->culprit);
  add_step(sum, answer->step);
  return g_strdup_printf("%s %s %d %d", answer->session->id, g_checksum_get_string(sum),
                         answer->culprit ? (int)answer->culprit->kind : -1,
                         answer_clears_compiler(answer));
}

/* A later bundle may be made in a shell that does not know the secrets, so none is kept. */
static GVariant *pack_text(const char *text, const GPtrArray *secrets, bool *blanked) {
  g_autofree char *copy = g_strdup(text ?: "");
  *blanked |= secrets_blank(secrets, copy, strlen(copy));
  return g_variant_new_bytestring(copy);
}

bool reduction_save(const reduction *self, const session_answer *answer, const GPtrArray *secrets,
                    GError **error) {
  bool blanked = false;
  GVariantBuilder texts, checks;
  g_variant_builder_init(&texts, G_VARIANT_TYPE_BYTESTRING_ARRAY);
  g_variant_builder_init(&checks, G_VARIANT_TYPE_BYTESTRING_ARRAY);
  for (size_t i = 0; i < G_N_ELEMENTS(text_offsets); i++)
    g_variant_builder_add_value(&texts, pack_text(TEXT_AT(self, i), secrets, &blanked));
  for (guint i = 0; i < self->checks->len; i++)
    g_variant_builder_add_value(&checks, pack_text(self->checks->pdata[i], secrets, &blanked));
  if (blanked)
    g_variant_builder_add(&checks, "^ay",
                          "What looks like a credential was overwritten with x after the checks.");
  g_autofree char *identity = identify(answer);
  g_autoptr(GVariant) state = g_variant_ref_sink(
      g_variant_new("(^ayuaayaay)", identity, (guint32)self->failure, &texts, &checks));
  g_autoptr(GBytes) content = g_variant_get_data_as_bytes(state);
  return tree_write(answer->tree, STATE_FILE, content, error);
}

static bool is_complete(const reduction *self) {
  return self->text && self->compiler && self->name && !self->ir == !self->ir_command &&
         (g_str_equal(self->name, "reduced.c") || g_str_equal(self->name, "reduced.cc"));
}

reduction *reduction_load(const session_answer *answer) {
  g_autofree char *path = answer->tree ? tree_path(answer->tree, STATE_FILE) : NULL;
  g_autoptr(GBytes) content = path ? file_map(path) : NULL;
  if (!content)
    return NULL;
  g_autoptr(GVariant) state =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(STATE_TYPE), content, FALSE));
  g_autofree char *identity = identify(answer);
  g_autofree char *made_for = NULL;
  guint32 failure;
  g_auto(GStrv) texts = NULL;
  g_auto(GStrv) checks = NULL;
  g_variant_get(state, "(^ayu^aay^aay)", &made_for, &failure, &texts, &checks);
  if (!g_str_equal(made_for, identity) || failure > REDUCTION_NEEDS_PROJECT ||
      g_strv_length(texts) != G_N_ELEMENTS(text_offsets))
    return NULL;
  g_autoptr(reduction) self = reduction_new();
  self->failure = (reduction_failure)failure;
  for (size_t i = 0; texts[i]; i++)
    TEXT_AT(self, i) = *texts[i] ? g_strdup(texts[i]) : NULL;
  for (char **check = checks; *check; check++)
    g_ptr_array_add(self->checks, g_strdup(*check));
  self->flags = self->flags ?: g_strdup("");
  self->libraries = self->libraries ?: g_strdup("");
  return is_complete(self) ? g_steal_pointer(&self) : NULL;
}
