#include "client/wrapper/ticket.h"

#include "client/shared/known_warnings.h"

#define WITH_ADAPTER "-frandom-seed=bisectd:"
#define IN_OTHER_WAY "-frandom-seed=bisectd-way:"
#define WARNINGS "-frandom-seed=bisectd-warnings:"

enum {
  FIELD_TRIAL,
  FIELD_KEY,
  FIELD_WAY,
  FIELD_FEATURES,
  FIELD_LIMIT_ONLY,
  FIELD_KEEPS_WARNINGS,
  FIELD_WHY,
  FIELD_COUNT
};

static char *spell(const Tree__Orders *trial, bytes key, const Tree__Compiler *compiler) {
  g_autofree char *job = g_base64_encode(key.data, key.len);
  if (compiler->adapter.len)
    return g_strconcat(WITH_ADAPTER, trial->trial, ":", job, ":", NULL);
  g_autofree char *why = g_base64_encode(compiler->why_not.data, compiler->why_not.len);
  return g_strdup_printf(IN_OTHER_WAY "%s:%s:%u:%u:%d:%d:%s", trial->trial, job, compiler->way,
                         compiler->features, compiler->limit_only, trial->link_failure_may_be_bug,
                         why);
}

void ticket_add(GPtrArray *arguments, const Tree__Orders *trial, bytes key,
                const Tree__Compiler *compiler) {
  if (getenv(ENV_KNOWN_WARNINGS))
    g_ptr_array_insert(arguments, 1, g_strconcat(WARNINGS, getenv(ENV_KNOWN_WARNINGS), NULL));
  g_ptr_array_insert(arguments, 1, spell(trial, key, compiler));
}

/* Takes out the argument that begins with `prefix`. Returns the rest of it, or NULL. */
static char *take_argument(GPtrArray *arguments, const char *prefix) {
  for (guint i = 1; i < arguments->len; i++) {
    if (g_str_has_prefix(arguments->pdata[i], prefix)) {
      g_autofree char *argument = g_ptr_array_steal_index(arguments, i);
      return g_strdup(argument + strlen(prefix));
    }
  }
  return NULL;
}

static bytes decode(const char *field) {
  gsize length = 0;
  guchar *data = g_base64_decode(field, &length);
  return (bytes){length, data};
}

static uint32_t number(const char *field) { return (uint32_t)g_ascii_strtoull(field, NULL, 10); }

static void read_way(ticket *self, char **fields) {
  self->compiler->way = number(fields[FIELD_WAY]);
  self->compiler->features = number(fields[FIELD_FEATURES]);
  self->compiler->limit_only = number(fields[FIELD_LIMIT_ONLY]) != 0;
  self->compiler->why_not = decode(fields[FIELD_WHY]);
  self->link_failure_may_be_bug = number(fields[FIELD_KEEPS_WARNINGS]) != 0;
}

ticket *ticket_take(GPtrArray *arguments) {
  g_autofree char *with_adapter = take_argument(arguments, WITH_ADAPTER);
  g_autofree char *in_other_way = take_argument(arguments, IN_OTHER_WAY);
  g_autofree char *warnings = take_argument(arguments, WARNINGS);
  g_auto(GStrv) fields = g_strsplit(in_other_way ?: with_adapter ?: "", ":", -1);
  guint count = g_strv_length(fields);
  if (count < (in_other_way ? FIELD_COUNT : FIELD_WAY))
    return NULL;
  bytes key = decode(fields[FIELD_KEY]);
  ticket *self = g_new(ticket, 1);
  *self = (ticket){.trial = g_strdup(fields[FIELD_TRIAL]),
                   .key = bytes_to_text(key),
                   .compiler = message_new(&tree__compiler__descriptor),
                   .known_warnings = g_steal_pointer(&warnings),
                   .may_decline = count > FIELD_WAY};
  g_free(key.data);
  if (in_other_way)
    read_way(self, fields);
  return self;
}

void ticket_free(ticket *self) {
  g_free(self->trial);
  g_free(self->key);
  message_free(self->compiler);
  g_free(self->known_warnings);
  g_free(self);
}
