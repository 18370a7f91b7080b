#include "client/compiler/rustc/command_line.h"

static const char valued_letters[] = "ACDFLWZlo";
static const char *const plain_switches[] = {"--test", "--verbose", "--version", "--help", NULL};
static const char *const questions[] = {"--version", "--help", "--explain", "-V",
                                        "-vV",       "-Vv",    "-h",        NULL};
/* These two are printed in the course of a compile, and the rest instead of one. */
static const char *const compiling_prints[] = {"link-args", "native-static-libs", NULL};
static const char *const optimizing_options[] = {
    "opt-level", "codegen-units", "lto", "target-cpu", "target-feature", "panic", NULL};

/* Unlike GCC's, rustc's @FILE has one argument on each line. */
static GPtrArray *expand(char *const *argv) {
  GPtrArray *arguments = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (; *argv; argv++) {
    g_autofree char *text = NULL;
    if (**argv != '@' || !g_file_get_contents(*argv + 1, &text, NULL, NULL)) {
      g_ptr_array_add(arguments, g_strdup(*argv));
      continue;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++)
      g_ptr_array_add(arguments, g_strdup(*line));
  }
  return arguments;
}

/* Splits NAME=VALUE. Returns the name, for g_free. */
static char *split_setting(const char *setting, const char **value) {
  size_t length = strcspn(setting, "=");
  *value = setting + length + (setting[length] == '=');
  return g_strndup(setting, length);
}

static role read_codegen_option(rust_command *self, const char *setting) {
  const char *value;
  g_autofree char *name = g_strdelimit(split_setting(setting, &value), "_", '-');
  if (g_strv_contains(optimizing_options, name))
    digest_add_text(&self->setup, setting);
  if (g_str_equal(name, "extra-filename"))
    self->extra_filename = value;
  if (g_str_equal(name, "lto"))
    self->link_time_optimized = !g_regex_match_simple("^(n|no|off|false)$", value, G_REGEX_RAW, 0);
  if (g_str_equal(name, "opt-level"))
    self->optimized = !g_str_equal(value, "0");
  self->incremental |= g_str_equal(name, "incremental");
  return ROLE_FLAG;
}

static void read_emits(rust_command *self, const char *list) {
  g_auto(GStrv) items = g_strsplit(list, ",", -1);
  for (char **item = items; *item; item++) {
    const char *path;
    char *kind = split_setting(*item, &path);
    g_hash_table_insert(self->emits, kind, g_strdup(path));
  }
}

static role read_rust_option(rust_command *self, const char *name, const char *value) {
  if (g_str_equal(name, "-C") || g_str_equal(name, "--codegen"))
    return read_codegen_option(self, value);
  if (g_str_equal(name, "-o") || g_str_equal(name, "--out-dir")) {
    *(name[1] == 'o' ? &self->named_output : &self->out_dir) = value;
    return ROLE_OUTPUT;
  }
  if (g_str_equal(name, "--emit"))
    read_emits(self, value);
  else if (g_str_equal(name, "--crate-name"))
    self->crate_name = value;
  else if (g_str_equal(name, "--crate-type"))
    self->proc_macro |= strstr(value, "proc-macro") != NULL;
  else if (g_str_equal(name, "--extern") && strchr(value, '='))
    g_ptr_array_add(self->crates, strchr(value, '=') + 1);
  else if (g_str_equal(name, "--print")) {
    g_autofree char *what = split_setting(value, &value);
    self->asks_a_question |= !g_strv_contains(compiling_prints, what);
  }
  /* They shape diagnostics, and depend on the terminal. */
  bool cosmetic = g_str_equal(name, "--diagnostic-width") || g_str_equal(name, "--color") ||
                  g_str_equal(name, "--json");
  return cosmetic ? ROLE_DEPENDENCY : ROLE_FLAG;
}

rust_command *rust_command_parse(char *const *argv) {
  rust_command *self = g_new0(rust_command, 1);
  self->emits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->crates = g_ptr_array_new();
  command *base = self->base = g_new0(command, 1);
  base->arguments = expand(argv);
  base->roles = g_new0(role, base->arguments->len);
  char **words = (char **)base->arguments->pdata;
  for (guint i = 1; words[i]; i++) {
    const char *word = words[i];
    bool full = g_str_has_prefix(word, "--");
    self->asks_a_question |= g_strv_contains(questions, word);
    if (word[0] != '-' || !word[1]) {
      base->source = word;
      base->roles[i] = ROLE_SOURCE;
    } else if (full ? g_strv_contains(plain_switches, word) : !strchr(valued_letters, word[1])) {
      base->roles[i] = ROLE_FLAG;
      if (g_str_equal(word, "-O")) {
        digest_add_text(&self->setup, word);
        self->optimized = true;
      }
    } else {
      const char *value = word + 2;
      g_autofree char *name = full ? split_setting(word, &value) : g_strndup(word, 2);
      bool separate = g_str_equal(name, word) && words[i + 1];
      base->roles[i] = read_rust_option(self, name, separate ? words[i + 1] : value);
      base->roles[i + separate] = base->roles[i];
      i += separate;
    }
  }
  return self;
}

void rust_command_free(rust_command *self) {
  command_free(self->base);
  g_hash_table_unref(self->emits);
  g_ptr_array_unref(self->crates);
  g_free(self);
}

static guint count_unnamed_emits(const rust_command *self) {
  guint count = 0;
  GHashTableIter at;
  g_hash_table_iter_init(&at, self->emits);
  for (void *path; g_hash_table_iter_next(&at, NULL, &path);)
    count += !*(const char *)path;
  return count;
}

char *rust_command_emitted(const rust_command *self, const char *kind, const char *extension) {
  const char *given = g_hash_table_lookup(self->emits, kind);
  if (given && *given)
    return g_strdup(given);
  if (self->named_output && count_unnamed_emits(self) == 1)
    return g_strdup(self->named_output);
  const char *named = self->named_output ? self->named_output : path_name(self->base->source);
  g_autofree char *stem = self->crate_name && !self->named_output ? g_strdup(self->crate_name)
                                                                  : path_with_extension(named, "");
  bool in_folder = self->out_dir && !self->named_output;
  return g_strconcat(in_folder ? self->out_dir : "", in_folder ? "/" : "", stem,
                     self->extra_filename ? self->extra_filename : "", extension, NULL);
}
