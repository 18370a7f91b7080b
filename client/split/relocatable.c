#include "client/split/relocatable.h"

/* Returns NULL unless the file has that many bytes there. */
static const void *part(const relocatable *self, uint64_t offset, uint64_t size) {
  return offset <= self->size && size <= self->size - offset ? self->file + offset : NULL;
}

static bool read_header(relocatable *self) {
  Elf64_Ehdr *header = &self->header;
  if (!part(self, 0, sizeof *header))
    return false;
  memcpy(header, self->file, sizeof *header);
  return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64 &&
         header->e_ident[EI_DATA] == ELFDATA2LSB && header->e_type == ET_REL &&
         (header->e_machine == EM_X86_64 || header->e_machine == EM_AARCH64);
}

/* Returns NULL unless a table of strings has one at that offset. */
static const char *string_at(const relocatable *self, size_t table, size_t offset) {
  if (table >= self->n_sections)
    return NULL;
  const relocatable_section *strings = &self->sections[table];
  if (!strings->content || offset >= strings->header.sh_size ||
      strings->content[strings->header.sh_size - 1])
    return NULL;
  return (const char *)strings->content + offset;
}

static bool read_sections(relocatable *self) {
  size_t count = self->header.e_shnum;
  const Elf64_Shdr *headers = part(self, self->header.e_shoff, count * sizeof *headers);
  if (!headers)
    return false;
  self->sections = g_new0(relocatable_section, count);
  for (size_t i = 0; i < count; i++) {
    relocatable_section *section = &self->sections[self->n_sections++];
    memcpy(&section->header, headers + i, sizeof *headers);
    section->relocations = g_array_new(FALSE, FALSE, sizeof(Elf64_Rela));
    if (section->header.sh_type == SHT_NOBITS)
      continue;
    section->content = part(self, section->header.sh_offset, section->header.sh_size);
    if (!section->content)
      return false;
  }
  for (size_t i = 0; i < count; i++) {
    self->sections[i].name =
        string_at(self, self->header.e_shstrndx, self->sections[i].header.sh_name);
    if (!self->sections[i].name)
      return false;
  }
  return true;
}

static bool read_symbols(relocatable *self) {
  const relocatable_section *table = relocatable_find(self, ".symtab");
  if (!table || !table->content)
    return false;
  g_array_append_vals(self->symbols, table->content, table->header.sh_size / sizeof(Elf64_Sym));
  self->symbol_names = string_at(self, table->header.sh_link, 0);
  for (guint i = 0; i < self->symbols->len; i++) {
    const Elf64_Sym *symbol = relocatable_symbol(self, i);
    bool has_place = symbol->st_shndx < self->n_sections || symbol->st_shndx == SHN_ABS ||
                     symbol->st_shndx == SHN_COMMON;
    if (!has_place || !string_at(self, table->header.sh_link, symbol->st_name))
      return false;
  }
  return true;
}

static int compare_offsets(const void *a, const void *b) {
  const Elf64_Rela *first = a;
  const Elf64_Rela *second = b;
  return (first->r_offset > second->r_offset) - (first->r_offset < second->r_offset);
}

static bool read_relocations(relocatable *self, const relocatable_section *table) {
  const Elf64_Shdr *header = &table->header;
  if (header->sh_type != SHT_RELA)
    return header->sh_type != SHT_REL && !g_str_has_prefix(table->name, ".crel.");
  if (header->sh_info >= self->n_sections)
    return false;
  relocatable_section *section = &self->sections[header->sh_info];
  g_array_append_vals(section->relocations, table->content, header->sh_size / sizeof(Elf64_Rela));
  g_array_sort(section->relocations, compare_offsets);
  for (guint i = 0; i < section->relocations->len; i++)
    if (ELF64_R_SYM(relocatable_relocation(section, i)->r_info) >= self->symbols->len)
      return false;
  return true;
}

static bool read_tables(relocatable *self) {
  if (!read_sections(self) || !read_symbols(self))
    return false;
  for (size_t i = 0; i < self->n_sections; i++)
    if (!read_relocations(self, &self->sections[i]))
      return false;
  return true;
}

relocatable *relocatable_read(const char *path, GError **error) {
  g_autoptr(relocatable) self = g_new0(relocatable, 1);
  self->symbols = g_array_new(FALSE, FALSE, sizeof(Elf64_Sym));
  if (!g_file_get_contents(path, &self->file, &self->size, NULL) || !read_header(self))
    error_set(error, "The compile does not make an ELF object for x86-64 or AArch64.");
  else if (!read_tables(self))
    error_set(error, "The object's tables are in a form that bisectd cannot read.");
  else
    return g_steal_pointer(&self);
  return NULL;
}

void relocatable_free(relocatable *self) {
  for (size_t i = 0; i < self->n_sections; i++)
    g_array_unref(self->sections[i].relocations);
  g_free(self->sections);
  g_array_unref(self->symbols);
  g_free(self->file);
  g_free(self);
}

const relocatable_section *relocatable_find(const relocatable *self, const char *name) {
  for (size_t i = 0; i < self->n_sections; i++)
    if (g_str_equal(self->sections[i].name, name))
      return &self->sections[i];
  return NULL;
}
