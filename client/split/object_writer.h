/* Puts an ELF object together from sections, symbols and relocations. */
#ifndef CLIENT_SPLIT_OBJECT_WRITER_H
#define CLIENT_SPLIT_OBJECT_WRITER_H

#include <elf.h>

#include "client/shared/files.h"

typedef struct object_writer object_writer;

/* The object is for the same machine as `model`. */
object_writer *object_writer_new(const Elf64_Ehdr *model);
void object_writer_free(object_writer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(object_writer, object_writer_free)

/* Adds an empty section with the type, flags and sizes of entry and alignment of `model`. Returns
 * its index. */
uint16_t object_writer_add_section(object_writer *self, const char *name, const Elf64_Shdr *model);

/* Returns the offset at which the bytes go. `content` is NULL for a section that has none. */
uint64_t object_writer_append(object_writer *self, uint16_t section, const void *content,
                              uint64_t size);

/* Returns the symbol's index. Local ones must come first. */
uint32_t object_writer_add_symbol(object_writer *self, const char *name, Elf64_Sym symbol);

void object_writer_add_relocation(object_writer *self, uint16_t section, Elf64_Rela relocation);

/* Nothing more can be added afterwards. */
bool object_writer_publish(object_writer *self, const char *path, GError **error);

#endif
