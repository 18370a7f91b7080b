#include "client/split/object_writer.h"

/* The indexes of the sections that every object has. One table holds all names. */
enum { SECTION_NAMES = 1, SECTION_SYMBOLS };

typedef struct written_section {
  Elf64_Shdr header;
  GString *content;
  /* The index of the section with its relocations, or 0. */
  uint16_t relocations;
} written_section;

struct object_writer {
  Elf64_Ehdr header;
  /* Of written_section. */
  GArray *sections;
};

static written_section *section_at(const object_writer *self, size_t index) {
  return &g_array_index(self->sections, written_section, index);
}

static uint32_t add_name(object_writer *self, const char *name) {
  return *name ? (uint32_t)object_writer_append(self, SECTION_NAMES, name, strlen(name) + 1) : 0;
}

static uint16_t add_header(object_writer *self, const char *name, Elf64_Shdr header) {
  written_section added = {header, g_string_new(NULL), 0};
  added.header.sh_name = add_name(self, name);
  g_array_append_val(self->sections, added);
  return (uint16_t)(self->sections->len - 1);
}

object_writer *object_writer_new(const Elf64_Ehdr *model) {
  object_writer *self = g_new(object_writer, 1);
  *self = (object_writer){*model, g_array_new(FALSE, FALSE, sizeof(written_section))};
  add_header(self, "", (Elf64_Shdr){.sh_type = SHT_NULL});
  add_header(self, "", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1});
  object_writer_append(self, SECTION_NAMES, "", 1);
  section_at(self, SECTION_NAMES)->header.sh_name = add_name(self, ".strtab");
  add_header(self, ".symtab",
             (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                          .sh_link = SECTION_NAMES,
                          .sh_addralign = 8,
                          .sh_entsize = sizeof(Elf64_Sym)});
  object_writer_add_symbol(self, "", (Elf64_Sym){0});
  return self;
}

void object_writer_free(object_writer *self) {
  for (guint i = 0; i < self->sections->len; i++)
    g_string_free(section_at(self, i)->content, TRUE);
  g_array_unref(self->sections);
  g_free(self);
}

uint16_t object_writer_add_section(object_writer *self, const char *name, const Elf64_Shdr *model) {
  return add_header(self, name,
                    (Elf64_Shdr){.sh_type = model->sh_type,
                                 .sh_flags = model->sh_flags,
                                 .sh_addralign = model->sh_addralign,
                                 .sh_entsize = model->sh_entsize});
}

uint64_t object_writer_append(object_writer *self, uint16_t section, const void *content,
                              uint64_t size) {
  written_section *to = section_at(self, section);
  if (content)
    g_string_append_len(to->content, content, (gssize)size);
  to->header.sh_size += size;
  return to->header.sh_size - size;
}

uint32_t object_writer_add_symbol(object_writer *self, const char *name, Elf64_Sym symbol) {
  symbol.st_name = add_name(self, name);
  uint64_t offset = object_writer_append(self, SECTION_SYMBOLS, &symbol, sizeof symbol);
  uint32_t index = (uint32_t)(offset / sizeof symbol);
  if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL)
    section_at(self, SECTION_SYMBOLS)->header.sh_info = index + 1;
  return index;
}

void object_writer_add_relocation(object_writer *self, uint16_t section, Elf64_Rela relocation) {
  if (!section_at(self, section)->relocations) {
    const char *names = section_at(self, SECTION_NAMES)->content->str;
    g_autofree char *name =
        g_strconcat(".rela", names + section_at(self, section)->header.sh_name, NULL);
    uint16_t table = add_header(self, name,
                                (Elf64_Shdr){.sh_type = SHT_RELA,
                                             .sh_flags = SHF_INFO_LINK,
                                             .sh_link = SECTION_SYMBOLS,
                                             .sh_info = section,
                                             .sh_addralign = 8,
                                             .sh_entsize = sizeof relocation});
    section_at(self, section)->relocations = table;
  }
  object_writer_append(self, section_at(self, section)->relocations, &relocation,
                       sizeof relocation);
}

static void pad(GString *file) {
  while (file->len % 16)
    g_string_append_c(file, 0);
}

bool object_writer_publish(object_writer *self, const char *path, GError **error) {
  g_autoptr(GString) file = g_string_new_len((const char *)&self->header, sizeof self->header);
  for (guint i = 1; i < self->sections->len; i++) {
    written_section *section = section_at(self, i);
    section->header.sh_offset = file->len;
    g_string_append_len(file, section->content->str, (gssize)section->content->len);
    pad(file);
  }
  self->header.e_shoff = file->len;
  self->header.e_shnum = (uint16_t)self->sections->len;
  self->header.e_shstrndx = SECTION_NAMES;
  memcpy(file->str, &self->header, sizeof self->header);
  for (guint i = 0; i < self->sections->len; i++)
    g_string_append_len(file, (const char *)&section_at(self, i)->header, sizeof(Elf64_Shdr));
  return file_publish(path, file->str, file->len, error);
}
