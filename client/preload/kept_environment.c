#include "client/preload/kept_environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/shared/preload_variables.h"
#include "lib/common/variables.h"

#define PRELOAD "LD_PRELOAD"
#define ASAN "ASAN_OPTIONS"

/* Some builds clear the environment, so these are put back. */
enum { KEPT_CONFIGURE };
static const char *const kept_names[] = {[KEPT_CONFIGURE] = ENV_CONFIGURE,
                                         ENV_TRIAL_FILE,
                                         ENV_WRAPPER,
                                         ENV_CONFIG,
                                         ENV_RETRY_SECONDS,
                                         ENV_BUILT_SINCE,
                                         ENV_CAUGHT};
enum { KEPT_COUNT = sizeof kept_names / sizeof *kept_names };
/* NAME=VALUE, or empty. */
static char kept[KEPT_COUNT][PATH_MAX];

/* This library's path, as LD_PRELOAD spells it. */
static const char *library = "";

static const char *value_if_named(const char *entry, const char *name) {
  size_t length = strlen(name);
  return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *kept_environment_get(char *const envp[], const char *name) {
  for (; envp && *envp; envp++)
    if (value_if_named(*envp, name))
      return value_if_named(*envp, name);
  return NULL;
}

const char *kept_environment_get_or_kept(char *const envp[], const char *name) {
  const char *value = kept_environment_get(envp, name);
  for (size_t i = 0; i < KEPT_COUNT && !value; i++)
    value = value_if_named(kept[i], name);
  return value ? value : "";
}

void kept_environment_keep(char *const envp[]) {
  Dl_info self;
  if (dladdr(kept_names, &self))
    library = self.dli_fname;
  for (size_t i = 0; i < KEPT_COUNT; i++) {
    const char *value = kept_environment_get(envp, kept_names[i]);
    if (value && value[0])
      snprintf(kept[i], sizeof kept[i], "%s=%s", kept_names[i], value);
  }
}

void kept_environment_mark_configure(void) {
  snprintf(kept[KEPT_CONFIGURE], sizeof kept[KEPT_CONFIGURE], ENV_CONFIGURE "=1");
}

bool kept_environment_has_library(char *const envp[]) {
  return strstr(kept_environment_get_or_kept(envp, PRELOAD), library);
}

size_t kept_environment_entries(char *const envp[]) {
  /* The three lists, the switches of two caches and the NULL at the end. */
  size_t count = KEPT_COUNT + 6;
  for (; envp && *envp; envp++)
    count++;
  return count;
}

size_t kept_environment_text(char *const envp[]) {
  return sizeof PRELOAD "=:" + strlen(kept_environment_get_or_kept(envp, PRELOAD)) +
         strlen(library) + sizeof ASAN "=:" ASAN_LINK_OPTION +
         strlen(kept_environment_get_or_kept(envp, ASAN)) + sizeof ENV_SCONS "= " SCONS_NO_CACHE +
         strlen(kept_environment_get_or_kept(envp, ENV_SCONS));
}

/* Writes NAME=LIST, with the item put in or taken out, and returns the byte after its end. The
 * build's own items keep their places. */
static char *write_list(char *text, char *const envp[], const char *name, const char *separator,
                        const char *item, bool wanted) {
  const char *list = kept_environment_get_or_kept(envp, name);
  const char *found = item[0] ? strstr(list, item) : NULL;
  text = stpcpy(stpcpy(text, name), "=");
  if (found && !wanted)
    return stpcpy(mempcpy(text, list, (size_t)(found - list)), found + strlen(item)) + 1;
  text = stpcpy(text, list);
  if (!found && wanted)
    text = stpcpy(stpcpy(text, list[0] ? separator : ""), item);
  return text + 1;
}

static bool is_rewritten(const char *entry) {
  return value_if_named(entry, PRELOAD) || value_if_named(entry, ASAN) ||
         value_if_named(entry, ENV_SCONS) || value_if_named(entry, ENV_WAF_CACHE) ||
         value_if_named(entry, "CCACHE_DISABLE") || value_if_named(entry, "CCACHE_NODISABLE");
}

/* Returns the end of the entries that it added to `copy`. */
static char **add_needed(char *const envp[], bool preloaded, char **copy, char *text) {
  for (size_t i = 0; i < KEPT_COUNT; i++)
    if (kept[i][0] && !kept_environment_get(envp, kept_names[i]))
      *copy++ = kept[i];
  /* A cache would return an object from another plan, and keep ours for later builds. */
  *copy++ = "CCACHE_DISABLE=1";
  *copy++ = ENV_WAF_CACHE "=" WAF_NO_CACHE;
  *copy++ = text;
  *copy++ = text = write_list(text, envp, ENV_SCONS, " ", SCONS_NO_CACHE, true);
  *copy++ = text = write_list(text, envp, PRELOAD, ":", library, preloaded);
  write_list(text, envp, ASAN, ":", ASAN_LINK_OPTION, true);
  return copy;
}

void kept_environment_complete(char *const envp[], bool preloaded, char **copy, char *text) {
  copy = add_needed(envp, preloaded, copy, text);
  for (; envp && *envp; envp++)
    if (!is_rewritten(*envp))
      *copy++ = *envp;
  *copy = NULL;
}

/* Another thread may be reading the environment, so it is changed only if something is missing. */
void kept_environment_repair(void) {
  char *needed[kept_environment_entries(NULL)];
  char text[kept_environment_text(environ)];
  char **end = add_needed(environ, true, needed, text);
  for (char **entry = needed; entry < end; entry++) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
    const char *value = value_if_named(*entry, name);
    const char *now = getenv(name);
    if (!now || strcmp(now, value) != 0)
      setenv(name, value, 1);
  }
}
