#include "wrapper/gcc_split.h"

#include <unistd.h>

static const char *word_at(const command *compound, guint index) {
  return compound->arguments->pdata[index];
}

static bool has_option(const command *compound, const char *prefix) {
  for (guint i = 1; i < compound->arguments->len; i++)
    if (g_str_has_prefix(word_at(compound, i), prefix))
      return true;
  return false;
}

static void append(GPtrArray *arguments, const char *option, const char *value) {
  g_ptr_array_add(arguments, g_strdup(option));
  if (value)
    g_ptr_array_add(arguments, g_strdup(value));
}

/* What GCC puts before a source's name to name the files that a compile writes on the side, such
 * as coverage notes: "prog-a.gcno" for `gcc a.c b.c -o prog`, but "a.gcno" for `gcc a.c -o a`. */
static char *side_file_prefix(const command *compound, const char *source) {
  const char *name = path_name(compound->output);
  bool suffixed = g_str_equal(name, "a.out") || g_str_has_suffix(name, ".exe");
  g_autofree char *product = suffixed ? path_with_extension(name, "") : g_strdup(name);
  g_autofree char *stem = path_with_extension(path_name(source), "");
  bool shortened = compound->inputs == 1 && g_str_equal(product, stem);
  return g_strdup_printf("%.*s%s%s", (int)(name - compound->output), compound->output,
                         shortened ? "" : product, shortened ? "" : "-");
}

/* Keeps the object's temporary name out of everything else that the compile writes. */
static void name_side_files(GPtrArray *arguments, const command *compound, const char *source) {
  g_autofree char *prefix = side_file_prefix(compound, source);
  const char *name = path_name(source);
  if (!has_option(compound, "-dumpdir"))
    append(arguments, "-dumpdir", prefix);
  if (!has_option(compound, "-dumpbase")) {
    append(arguments, "-dumpbase", name);
    if (strchr(name, '.'))
      append(arguments, "-dumpbase-ext", strrchr(name, '.'));
  }
  if (!has_option(compound, "-MD") && !has_option(compound, "-MMD"))
    return;
  g_autofree char *rule = path_with_extension(name, ".d");
  g_autofree char *beside = g_strconcat(prefix, rule, NULL);
  g_autofree char *object = path_with_extension(name, ".o");
  if (!has_option(compound, "-MF"))
    append(arguments, "-MF", compound->names_output ? compound->dependency_file : beside);
  if (!has_option(compound, "-MT") && !has_option(compound, "-MQ"))
    append(arguments, "-MQ", compound->names_output ? compound->output : object);
}

/* `object` is NULL if the command does not link. */
static GPtrArray *compile_arguments(const command *compound, guint source, const char *object) {
  GPtrArray *arguments = command_select(compound, 0);
  for (guint i = 1; i < compound->arguments->len; i++) {
    /* GCC warns of a language that comes after the last source. */
    if (i > source && g_str_has_prefix(word_at(compound, i), "-x"))
      i += g_str_equal(word_at(compound, i), "-x");
    else if (i == source || (compound->roles[i] & (ROLE_FLAG | ROLE_DEPENDENCY)))
      append(arguments, word_at(compound, i), NULL);
  }
  if (object) {
    name_side_files(arguments, compound, word_at(compound, source));
    append(arguments, "-c", NULL);
    append(arguments, "-o", object);
  }
  return arguments;
}

/* The same in every trial, so that the compile can be served from saved outputs. */
static char *object_path(const call *self, const command *compound, guint source) {
  g_autofree char *product = path_absolute(compound->output);
  digest name = digest_of(product, strlen(product));
  digest_add_text(&name, word_at(compound, source));
  digest_add_number(&name, source);
  return g_strdup_printf("%s/scratch/%s.o", self->folder, digest_to_hex(name).text);
}

/* The part goes through the wrapper as a command of its own. */
static int run_part(const call *self, const GPtrArray *arguments) {
  g_autoptr(GPtrArray) wrapped = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  call wrapper = *self;
  wrapper.program = "/proc/self/exe";
  g_ptr_array_add(wrapped, "bisect-wrapper");
  g_ptr_array_add(wrapped, (char *)self->program);
  g_ptr_array_extend(wrapped, (GPtrArray *)arguments, NULL, NULL);
  return call_run(&wrapper, (char **)wrapped->pdata);
}

int gcc_split(const call *self, const command *compound) {
  /* GCC refuses this, and says why. */
  if (!compound->links && compound->names_output)
    call_pass_on(self, self->argv);
  g_autoptr(GPtrArray) rest = command_select(compound, 0);
  g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
  guint sources = 0;
  int status = 0;
  for (guint i = 1; i < compound->arguments->len; i++) {
    if (compound->roles[i] != ROLE_SOURCE) {
      append(rest, word_at(compound, i), NULL);
      continue;
    }
    sources++;
    char *object = compound->links ? object_path(self, compound, i) : NULL;
    if (object) {
      g_ptr_array_add(objects, object);
      append(rest, "-xnone", object);
    }
    /* As GCC does, go on to the other sources after an error. */
    g_autoptr(GPtrArray) part = compile_arguments(compound, i, object);
    int part_status = run_part(self, part);
    status = status ? status : part_status;
  }
  /* Without a link, what is left may be a header to precompile. */
  if (status == 0 && (compound->links || compound->inputs > sources))
    status = call_run(self, (char **)rest->pdata);
  for (guint i = 0; i < objects->len; i++)
    unlink(objects->pdata[i]);
  return status;
}
