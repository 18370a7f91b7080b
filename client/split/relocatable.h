/* An ELF object for x86-64 or AArch64, read into memory. The wrapper starts for every compile, so
 * this needs no library. */
#ifndef CLIENT_SPLIT_RELOCATABLE_H
#define CLIENT_SPLIT_RELOCATABLE_H

#include <elf.h>

#include "client/shared/files.h"

typedef struct relocatable_section {
  Elf64_Shdr header;
  const char *name;
  /* NULL if it is all zeros and takes no room in the file. */
  const uint8_t *content;
  /* Of Elf64_Rela, in the order of their offsets. */
  GArray *relocations;
} relocatable_section;

/* Every index and name in it has been checked. */
typedef struct relocatable {
  char *file;
  size_t size;
  Elf64_Ehdr header;
  relocatable_section *sections;
  size_t n_sections;
  /* Of Elf64_Sym. */
  GArray *symbols;
  const char *symbol_names;
} relocatable;

/* Returns NULL, with a sentence on why, for any other kind of file. */
relocatable *relocatable_read(const char *path, GError **error);
void relocatable_free(relocatable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(relocatable, relocatable_free)

/* Returns the first section of that name, or NULL. */
const relocatable_section *relocatable_find(const relocatable *self, const char *name);

static inline const Elf64_Sym *relocatable_symbol(const relocatable *self, size_t index) {
  return &g_array_index(self->symbols, Elf64_Sym, index);
}

static inline const Elf64_Rela *relocatable_relocation(const relocatable_section *section,
                                                       size_t index) {
  return &g_array_index(section->relocations, Elf64_Rela, index);
}

static inline bool relocatable_is_local(const Elf64_Sym *symbol) {
  return ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;
}

static inline bool relocatable_is_section(const Elf64_Sym *symbol) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_SECTION;
}

#endif
