/* The best text takes two runs of the preprocessor. The first obeys only directives. The second
 * expands what is left once the system's headers, and the macros that stay names, are taken out. */
#include "client/reduce/source/flatten.h"

#include "client/reduce/source/lexer.h"
#include "client/reduce/source/system_macros.h"

/* Carries a directive through the second run. */
#define CARRIED "#pragma bisect_carried "

typedef enum flatten_mode {
  /* From the first run to the input of the second. */
  FLATTEN_OUTLINE,
  /* From expanded code, with the directives of -dD and -dI, to the text. */
  FLATTEN_BY_NAME,
  /* From expanded code to a text that has all of it. */
  FLATTEN_ALL,
} flatten_mode;

typedef struct flattener {
  const standalone_compile *compile;
  flatten_mode mode;
  GString *text;
  GArray *origins;
  GQuark file;
  unsigned line;
  /* How deep the reading is within a system header. */
  unsigned system_depth;
  /* The latest #include's header, with its brackets, until a marker or a line follows. */
  char *header;
  /* The headers that were read as the system's, and that system's macros. */
  GHashTable *system_headers, *macros;
  /* The names of those that have been defined since the project's last line. */
  GPtrArray *new_macros;
  /* The outline needs a marker before its next line. */
  bool has_jumped;
} flattener;

static void add_directive(flattener *self, const char *name, const char *rest) {
  g_string_append_printf(self->text, "%s%s %s\n", self->mode == FLATTEN_OUTLINE ? CARRIED : "#",
                         name, rest);
  self->has_jumped = true;
}

/* An #include that no marker follows is of a header that has been read before. */
static void settle_include(flattener *self) {
  g_autofree char *header = g_steal_pointer(&self->header);
  if (header && !self->system_depth && g_hash_table_contains(self->system_headers, header))
    add_directive(self, "include", header);
}

static bool is_systems(const flattener *self, const char *header, const char *path) {
  g_autofree char *root = g_strconcat(self->compile->draft->work->current.tree->root, "/", NULL);
  return g_path_is_absolute(path) && !g_str_has_prefix(path, root) &&
         header_is_standard(header + 1, path);
}

static void enter_file(flattener *self, const char *path, bool is_marked) {
  g_autofree char *header = g_steal_pointer(&self->header);
  if (self->mode == FLATTEN_ALL)
    return;
  bool is_implicit = !header && g_str_has_suffix(path, "/stdc-predef.h");
  if (!self->system_depth && !is_implicit) {
    if (!is_marked || !header || !is_systems(self, header, path))
      return;
    add_directive(self, "include", header);
  }
  self->system_depth++;
  if (header)
    g_hash_table_add(self->system_headers, g_steal_pointer(&header));
}

static void read_marker(flattener *self, const char *line) {
  char *rest;
  self->line = (unsigned)strtoul(line + 2, &rest, 10);
  self->has_jumped = true;
  const char *open = strchr(rest, '"'), *close = strrchr(rest, '"');
  if (open == close)
    return;
  g_autofree char *path = g_strndup(open + 1, (size_t)(close - open - 1));
  self->file = g_quark_from_string(path);
  if (g_str_has_prefix(close, "\" 1")) {
    enter_file(self, path, strchr(close, '3'));
  } else if (g_str_has_prefix(close, "\" 2")) {
    settle_include(self);
    self->system_depth -= self->system_depth > 0;
  }
}

static void read_include(flattener *self, const char *line) {
  const char *name = line + strcspn(line, "<\"");
  if (*name)
    self->header = g_strdup_printf("<%.*s>", (int)strcspn(name + 1, ">\""), name + 1);
}

static void copy_to_outline(flattener *self, const char *line) {
  if (self->has_jumped && !self->system_depth && self->line) {
    g_string_append_printf(self->text, "# %u \"%s\"\n", self->line, g_quark_to_string(self->file));
    self->has_jumped = false;
  }
  g_string_append_printf(self->text, "%s\n", line);
}

static void read_macro(flattener *self, const char *line) {
  bool defines = line[1] == 'd';
  const char *rest = strchr(line, ' ') + 1;
  g_autofree char *name = g_strndup(rest, strcspn(rest, " ("));
  if (self->mode == FLATTEN_ALL || g_strcmp0(g_quark_to_string(self->file), "<built-in>") == 0)
    return;
  bool was_systems = g_hash_table_remove(self->macros, name);
  bool is_implied =
      g_str_equal(name, "_GNU_SOURCE") && g_str_equal(self->compile->preprocessed_extension, "ii");
  if (self->system_depth && defines) {
    g_hash_table_insert(self->macros, g_strdup(name), g_strdup(rest + strlen(name)));
    g_ptr_array_add(self->new_macros, g_strdup(name));
  } else if (!self->system_depth && macro_selects_features(name) && !is_implied) {
    add_directive(self, defines ? "define" : "undef", rest);
  } else if (!self->system_depth && was_systems) {
    add_directive(self, "undef", name);
  }
  if (self->mode == FLATTEN_OUTLINE && !self->system_depth)
    copy_to_outline(self, line);
  else if (self->mode == FLATTEN_OUTLINE && !defines)
    g_string_append_printf(self->text, "#undef %s\n", name);
}

/* A macro may use later ones, so each is judged when its header has ended. */
static void settle_macros(flattener *self) {
  for (guint i = 0; i < self->new_macros->len; i++) {
    const char *name = self->new_macros->pdata[i];
    const char *definition = g_hash_table_lookup(self->macros, name);
    if (!definition)
      continue;
    if (self->mode == FLATTEN_BY_NAME && macro_expands_again(self->macros, name))
      add_directive(self, "undef", name);
    else if (self->mode == FLATTEN_OUTLINE && macro_stays_a_name(self->macros, name))
      g_string_append_printf(self->text, "#undef %s\n", name);
    else if (self->mode == FLATTEN_OUTLINE)
      g_string_append_printf(self->text, "#define %s%s\n", name, definition);
  }
  g_ptr_array_set_size(self->new_macros, 0);
}

static bool is_idle_directive(const char *line) {
  return g_regex_match_simple("^#\\s*(ident|pragma\\s+(once|message|(push|pop)_macro|(GCC|clang)"
                              "\\s+(diagnostic|system_header|warning|poison)))\\b",
                              line, 0, 0);
}

/* GCC breaks a line where a system macro is expanded in it. */
static void add_code(flattener *self, const char *line) {
  const char *first = line + strspn(line, " \t\r\f");
  if (!*first || (*first == '#' && is_idle_directive(first)))
    return;
  if (*first == '#') {
    bool is_carried = g_str_has_prefix(first, CARRIED);
    g_string_append_printf(self->text, "#%s\n", first + (is_carried ? strlen(CARRIED) : 1));
    return;
  }
  line_origin origin = {(unsigned)self->text->len, self->file, self->line};
  const line_origin *last = self->origins->len
                                ? &g_array_index(self->origins, line_origin, self->origins->len - 1)
                                : NULL;
  if (last && last->file == origin.file && last->line == origin.line &&
      !strstr(self->text->str + last->offset, "\n#")) {
    self->text->str[self->text->len - 1] = ' ';
    line = first;
  } else {
    g_array_append_val(self->origins, origin);
  }
  g_string_append_printf(self->text, "%s\n", line);
}

static void read_line(flattener *self, const char *line) {
  if (g_str_has_prefix(line, "# ") && g_ascii_isdigit(line[2])) {
    read_marker(self, line);
    return;
  }
  if (*line)
    settle_include(self);
  if (!self->system_depth)
    settle_macros(self);
  if (g_str_has_prefix(line, "#include")) {
    read_include(self, line);
    self->has_jumped = true;
  } else if (g_str_has_prefix(line, "#define ") || g_str_has_prefix(line, "#undef ")) {
    read_macro(self, line);
  } else if (!self->system_depth) {
    (self->mode == FLATTEN_OUTLINE ? copy_to_outline : add_code)(self, line);
  }
  for (const char *at = line; at; at = strchr(at + 1, '\n'))
    self->line++;
}

static flat_source flatten(const standalone_compile *compile, const char *input,
                           flatten_mode mode) {
  g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GPtrArray) new_macros = g_ptr_array_new_with_free_func(g_free);
  flattener self = {.compile = compile,
                    .mode = mode,
                    .text = g_string_new(NULL),
                    .origins = g_array_new(false, false, sizeof(line_origin)),
                    .file = g_quark_from_string(compile->source),
                    .line = 1,
                    .system_headers = headers,
                    .macros = macros,
                    .new_macros = new_macros};
  while (*input) {
    const char *end = lexer_skip_raw_lines(input);
    end += strcspn(end, "\n");
    g_autofree char *line = g_strndup(input, (size_t)(end - input));
    read_line(&self, line);
    input = end + (*end != '\0');
  }
  g_free(self.header);
  return (flat_source){g_string_free(self.text, false), self.origins};
}

/* ---- Running the compiler ---- */

/* These two return what the compiler wrote, for g_free, or NULL. */
static char *preprocess(const standalone_compile *compile, const char *flags) {
  const char *path = draft_scratch(compile->draft, ".i");
  program_run run;
  char *output = NULL;
  if (standalone_compile_source(compile, flags, path, &run))
    g_file_get_contents(path, &output, NULL, NULL);
  return output;
}

static char *run_on_text(const standalone_compile *compile, const char *flags, const char *text) {
  bundle_draft *draft = compile->draft;
  const char *path =
      draft_scratch(draft, g_str_equal(compile->preprocessed_extension, "ii") ? ".cc" : ".c");
  const char *result = draft_scratch(draft, ".out");
  const char *line = draft_printf(draft, "%s %s %s -o %s", compile->preprocessed_flags, flags,
                                  draft_quote(draft, path), draft_quote(draft, result));
  program_run run;
  if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
      !standalone_run_compiler(compile, line, &run))
    return NULL;
  char *output = NULL;
  return g_file_get_contents(result, &output, NULL, NULL) ? output : g_strdup("");
}

static char *expand_all_but_names(const standalone_compile *compile) {
  g_autofree char *directed = preprocess(compile, "-E -fdirectives-only -dD -dI");
  if (!directed)
    return NULL;
  g_auto(flat_source) outline = flatten(compile, directed, FLATTEN_OUTLINE);
  return run_on_text(compile, "-E", outline.text);
}

/* `expanded` may be NULL. */
static bool try_text(const standalone_compile *compile, const char *expanded, flatten_mode mode,
                     flat_source *result) {
  if (!expanded)
    return false;
  *result = flatten(compile, expanded, mode);
  g_autofree char *output = run_on_text(compile, "-fsyntax-only", result->text);
  if (!output)
    flat_source_clear(result);
  return output;
}

bool flatten_compile(const standalone_compile *compile, flat_source *result, GError **error) {
  g_autofree char *expanded = NULL;
  if (compile->needs_preprocessing) {
    g_autofree char *with_names = expand_all_but_names(compile);
    if (try_text(compile, with_names, FLATTEN_ALL, result))
      return true;
    expanded = preprocess(compile, "-E -dD -dI");
    if (try_text(compile, expanded, FLATTEN_BY_NAME, result))
      return true;
  } else {
    /* Such a file may still have comments. */
    g_autofree char *path = bytes_to_text(compile->job->census->source);
    const char *text = draft_read(compile->draft, path);
    expanded = text ? run_on_text(compile, "-E -undef", text) : NULL;
  }
  if (!expanded)
    return process_check(error) &&
           error_set(error, "the compiler could not preprocess %s", compile->source);
  *result = flatten(compile, expanded, FLATTEN_ALL);
  return true;
}

void flat_source_clear(flat_source *self) {
  g_clear_pointer(&self->text, g_free);
  g_clear_pointer(&self->origins, g_array_unref);
}
