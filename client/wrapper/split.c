#include "client/wrapper/split.h"

#include <unistd.h>

#include "client/wrapper/experiment.h"
#include "client/wrapper/link.h"

static const char *word_at(const command *compound, guint index) {
  return compound->arguments->pdata[index];
}

/* Returns the path, for g_free, of one of the files that the driver would make from `source`. */
static char *side_file_path(family_file_prefix_fn *find_prefix, const command *compound,
                            const char *source, const char *extension) {
  g_autofree char *prefix = find_prefix ? find_prefix(compound, source) : g_strdup("");
  g_autofree char *name = path_with_extension(path_name(source), extension);
  return g_strconcat(prefix, name, NULL);
}

static void name_dependency_file(const tool_call *self, GPtrArray *arguments,
                                 const command *compound, const char *source) {
  if (!command_option(compound, "-MD") && !command_option(compound, "-MMD"))
    return;
  g_autofree char *beside = side_file_path(self->family->dependency_prefix, compound, source, ".d");
  g_autofree char *object = path_with_extension(path_name(source), ".o");
  if (!command_option(compound, "-MF"))
    arguments_add(arguments, "-MF", compound->names_output ? compound->dependency_file : beside);
  if (!command_option(compound, "-MT") && !command_option(compound, "-MQ"))
    arguments_add(arguments, "-MQ", compound->names_output ? compound->output : object);
}

/* Each part gets all the flags, though some are for the link or for the other sources. */
static GPtrArray *begin_part(const tool_call *self, const command *compound) {
  GPtrArray *arguments = command_select(compound, 0);
  if (self->family->allow_unused_options)
    arguments_add(arguments, self->family->allow_unused_options, NULL);
  return arguments;
}

static GPtrArray *compile_arguments(const tool_call *self, const command *compound, guint source) {
  GPtrArray *arguments = begin_part(self, compound);
  for (guint i = 1; i < compound->arguments->len; i++) {
    const char *name = compound->options[i];
    /* A driver warns of a language that comes after the last source. */
    if (i > source && name && g_str_has_prefix(name, "-x"))
      i += g_str_equal(name, "-x");
    else if (i == source || (compound->roles[i] & (ROLE_FLAG | ROLE_DEPENDENCY)))
      arguments_add(arguments, word_at(compound, i), NULL);
  }
  return arguments;
}

/* Keeps the object's temporary name out of everything else that the compile writes. */
static void add_object(const tool_call *self, GPtrArray *arguments, const command *compound,
                       const char *source, const Tree__Compiler *compiler, const char *object) {
  if (self->family->name_side_files)
    self->family->name_side_files(compound, source, compiler, arguments);
  name_dependency_file(self, arguments, compound, source);
  arguments_add(arguments, "-c", NULL);
  arguments_add(arguments, "-o", object);
}

/* A temporary object has the same path in every trial, so that its compile can be served from saved
 * outputs. */
static char *object_path(const tool_call *self, const command *compound, guint source) {
  if (compound->keeps_temporaries)
    return side_file_path(self->family->kept_object_prefix, compound, word_at(compound, source),
                          ".o");
  g_autofree char *product = path_absolute(compound->output);
  digest name = digest_of(product, strlen(product));
  digest_add_text(&name, word_at(compound, source));
  digest_add_number(&name, source);
  return g_strdup_printf("%s/scratch/%s.o", self->folder, digest_to_hex(name).text);
}

/* The part goes through the wrapper as a command of its own. */
static int run_part(const tool_call *self, const GPtrArray *arguments) {
  g_autoptr(GPtrArray) wrapped = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  tool_call wrapper = *self;
  wrapper.program = "/proc/self/exe";
  g_ptr_array_add(wrapped, "bisect-wrapper");
  g_ptr_array_add(wrapped, (char *)self->program);
  g_ptr_array_extend(wrapped, (GPtrArray *)arguments, NULL, NULL);
  return call_run(&wrapper, (char **)wrapped->pdata);
}

/* The good compiler can do a driver's work, but not that of another's front end. */
bool split_is_needed(const tool_call *self, const command *compound) {
  if (self->current.trial->baseline && !compound->msvc_style)
    return true;
  return !self->family->runs_front_ends || !self->family->runs_front_ends(compound);
}

const char *split_refusal(const tool_call *self, const command *compound) {
  return self->family->refuse_split ? self->family->refuse_split(compound) : NULL;
}

int split_run(const tool_call *self, const command *compound, const Tree__Compiler *compiler) {
  /* The driver refuses this, and says why. */
  if (!compound->links && compound->names_output)
    call_pass_on(self, self->argv);
  g_autoptr(GPtrArray) rest = begin_part(self, compound);
  g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
  guint sources = 0;
  int status = 0;
  for (guint i = (guint)command_first_option(compound); i < compound->arguments->len; i++) {
    if (compound->roles[i] != ROLE_SOURCE) {
      arguments_add(rest, word_at(compound, i), NULL);
      continue;
    }
    sources++;
    g_autoptr(GPtrArray) part = compile_arguments(self, compound, i);
    if (compound->links) {
      char *object = object_path(self, compound, i);
      g_ptr_array_add(objects, object);
      add_object(self, part, compound, word_at(compound, i), compiler, object);
      if (command_option(compound, "-x"))
        arguments_add(rest, "-xnone", NULL);
      arguments_add(rest, object, NULL);
    }
    /* As the driver does, go on to the other sources after an error. */
    int part_status = run_part(self, part);
    status = status ? status : part_status;
  }
  experiment_add_to_driver_link(self, compound, rest);
  /* Without a link, what is left may be a header to precompile. */
  if (status == 0 && (compound->links || compound->inputs > sources))
    status = link_run_driver(self, compound, rest);
  for (guint i = 0; i < objects->len && !compound->keeps_temporaries; i++)
    unlink(objects->pdata[i]);
  return status;
}
