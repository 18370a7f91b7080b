#include "client/ctl/base/secrets.h"

#include <string.h>

/* Anything shorter is too likely to be an ordinary word of the program. */
enum { MIN_LENGTH = 8 };

static const char *secret_value(const char *definition) {
  static const char pattern[] = "^[^=]*(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|"
                                "_KEY(?![A-Z])|_PASS(?![A-Z]))[^=]*=";
  return g_regex_match_simple(pattern, definition, G_REGEX_RAW | G_REGEX_CASELESS, 0)
             ? strchr(definition, '=') + 1
             : NULL;
}

/* A value that names a file is only a secret's location, and need not be hidden. */
static void add(GPtrArray *secrets, const char *value, size_t length) {
  if (length >= MIN_LENGTH && !(value[0] == '/' && g_file_test(value, G_FILE_TEST_EXISTS)))
    g_ptr_array_add(secrets, g_strndup(value, length));
}

GPtrArray *secrets_new(void) {
  GPtrArray *secrets = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) environment = g_get_environ();
  for (char **entry = environment; *entry; entry++) {
    const char *value = secret_value(*entry);
    if (value)
      add(secrets, value, strlen(value));
  }
  return secrets;
}

static void add_macro(GPtrArray *secrets, const char *definition) {
  const char *value = secret_value(definition);
  if (value && value[0] == '"')
    add(secrets, value + 1, strcspn(value + 1, "\""));
}

void secrets_add_macros(GPtrArray *secrets, char **words) {
  for (; *words; words++) {
    if (!g_str_has_prefix(*words, "-D"))
      continue;
    const char *joined = *words + strlen("-D");
    const char *definition = *joined ? joined : words[1];
    if (definition)
      add_macro(secrets, definition);
  }
}

bool secrets_blank(const GPtrArray *secrets, char *text, size_t size) {
  bool found = false;
  for (guint i = 0; i < secrets->len; i++) {
    const char *secret = secrets->pdata[i];
    size_t length = strlen(secret);
    for (char *at = text; (at = memmem(at, size - (size_t)(at - text), secret, length));) {
      at = (char *)memset(at, 'x', length) + length;
      found = true;
    }
  }
  return found;
}
