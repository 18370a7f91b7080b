#include "client/reduce/record/listing.h"

#include "client/split/relocatable.h"

/* What makes the assembly regular, and leaves the code as it is. */
#define LISTING_FLAGS                                                                              \
  "-S -g0 -fno-lto -fplt -masm=att -fasynchronous-unwind-tables -fno-verbose-asm "                 \
  "-U_FORTIFY_SOURCE"
#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.$"

static const char *run_compiler(const reduce_subject *subject, const char *arguments,
                                const char *extension, GError **error) {
  bundle_draft *draft = subject->draft;
  const char *output = draft_scratch(draft, extension);
  program_run run;
  if (standalone_run_compiler(
          &subject->compile, draft_printf(draft, "%s -o %s", arguments, draft_quote(draft, output)),
          &run))
    return output;
  const char *complaint = draft_match(draft, "((?:[Ee]rror: |undefined ).*)", run.output ?: "");
  error_set(error, "%s could not be compiled for recording: %s", subject->compile.source,
            complaint ?: "the compiler failed");
  return NULL;
}

static const char *compile(const reduce_subject *subject, const char *text, const char *extension,
                           const char *flags, GError **error) {
  bundle_draft *draft = subject->draft;
  const char *input = draft_scratch(draft, extension);
  if (!file_write(input, bytes_of(text), false, error))
    return NULL;
  return run_compiler(subject, draft_printf(draft, "%s %s", flags, draft_quote(draft, input)),
                      ".out", error);
}

const char *listing_compile(const reduce_subject *subject, const char *text, const char *flags,
                            GError **error) {
  flags = draft_printf(subject->draft, "%s " LISTING_FLAGS " %s",
                       subject->compile.preprocessed_flags, flags);
  const char *path = compile(subject, text, subject->cplusplus ? ".cc" : ".c", flags, error);
  return path ? draft_read(subject->draft, path) ?: "" : NULL;
}

const char *listing_make_object(const reduce_subject *subject, const char *text,
                                const char *extension, const char *flags, GError **error) {
  return compile(subject, text, extension, draft_printf(subject->draft, "-w -c %s", flags), error);
}

const char *listing_link(const reduce_subject *subject, const char *arguments, GError **error) {
  return run_compiler(subject, arguments, ".out", error);
}

const char *listing_operand(const char *line, const char *mnemonic) {
  line += strspn(line, " \t");
  if (!g_str_has_prefix(line, mnemonic))
    return NULL;
  line += strlen(mnemonic);
  line += *line == 'q';
  return !*line || g_ascii_isspace(*line) ? line + strspn(line, " \t") : NULL;
}

static listed_symbol *find(const source_listing *self, const char *text) {
  g_autofree char *name = g_strndup(text, strspn(text, NAME_LETTERS));
  return g_hash_table_lookup(self->symbols, name);
}

const listed_symbol *listing_symbol_at(const source_listing *self, const char *text) {
  return find(self, text);
}

static listed_symbol describe(const relocatable *object, const Elf64_Sym *entry) {
  unsigned type = ELF64_ST_TYPE(entry->st_info);
  listed_symbol symbol = {.size = entry->st_size,
                          .is_defined = entry->st_shndx != SHN_UNDEF,
                          .is_function = type == STT_FUNC,
                          .is_variable = type == STT_OBJECT,
                          .is_local = relocatable_is_local(entry),
                          .is_thread_local = type == STT_TLS};
  if (symbol.is_defined && entry->st_shndx < object->n_sections) {
    const relocatable_section *section = &object->sections[entry->st_shndx];
    symbol.is_in_group = section->header.sh_flags & SHF_GROUP;
    symbol.is_read_only =
        !(section->header.sh_flags & SHF_WRITE) || g_str_has_prefix(section->name, ".data.rel.ro");
  }
  return symbol;
}

static void read_symbols(source_listing *self, bundle_draft *draft, const relocatable *object) {
  for (guint i = 0; i < object->symbols->len; i++) {
    const Elf64_Sym *entry = relocatable_symbol(object, i);
    const char *name = object->symbol_names + entry->st_name;
    listed_symbol symbol = describe(object, entry);
    if (!*name || *name == '.' || name[strspn(name, NAME_LETTERS)] ||
        (symbol.is_defined && !symbol.is_function && !symbol.is_variable &&
         !symbol.is_thread_local))
      continue;
    symbol.name = draft_keep(draft, g_strdup(name));
    g_hash_table_insert(self->symbols, (char *)symbol.name, g_memdup2(&symbol, sizeof symbol));
  }
}

static void read_use(source_listing *self, const char *line) {
  const char *mnemonic = line + strspn(line, " \t");
  if (mnemonic == line || (*mnemonic == '.' && !listing_operand(line, ".quad")))
    return;
  const char *operand = mnemonic + strcspn(mnemonic, " \t");
  listed_symbol *symbol = find(self, operand + strspn(operand, " \t$"));
  if (symbol && (*mnemonic == 'j' || listing_operand(line, "call")))
    symbol->is_function = true;
  else if (symbol)
    symbol->is_mentioned = true;
}

source_listing *listing_new(const reduce_subject *subject, const char *assembly, GError **error) {
  const char *path = listing_make_object(subject, assembly, ".s", "", error);
  g_autoptr(relocatable) object = path ? relocatable_read(path, error) : NULL;
  if (!object)
    return NULL;
  source_listing *self = g_new(source_listing, 1);
  *self = (source_listing){g_strsplit(assembly, "\n", -1),
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
  read_symbols(self, subject->draft, object);
  for (char **line = self->lines; *line; line++)
    read_use(self, *line);
  return self;
}

void listing_free(source_listing *self) {
  g_strfreev(self->lines);
  g_hash_table_unref(self->symbols);
  g_free(self);
}
