/* Whether a file is in ELF. The preload library uses this too, so nothing here allocates. */
#ifndef CLIENT_SHARED_ELF_MAGIC_H
#define CLIENT_SHARED_ELF_MAGIC_H

#include <elf.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

static inline bool elf_begins(const void *data, size_t size) {
  return size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

static inline bool elf_is_open_as(int fd) {
  char magic[SELFMAG];
  return pread(fd, magic, SELFMAG, 0) == SELFMAG && elf_begins(magic, SELFMAG);
}

/* Returns such as ET_REL from a file's first bytes, or -1 if they are not an ELF header. */
static inline int elf_type(const void *data, size_t size) {
  const unsigned char *header = data;
  if (size < sizeof(Elf32_Ehdr) || !elf_begins(data, size))
    return -1;
  return header[offsetof(Elf32_Ehdr, e_type) + (header[EI_DATA] == ELFDATA2MSB)];
}

/* Whether it is a program of this machine's word size that names no dynamic loader. */
static inline bool elf_is_static(int fd) {
  ElfW(Ehdr) header;
  if (pread(fd, &header, sizeof header, 0) != sizeof header ||
      !elf_begins(&header, sizeof header) || header.e_phentsize != sizeof(ElfW(Phdr)))
    return false;
  ElfW(Phdr) segments[32];
  ssize_t size = pread(fd, segments, sizeof segments, (off_t)header.e_phoff);
  for (ssize_t i = 0; i < header.e_phnum && i < size / (ssize_t)sizeof *segments; i++)
    if (segments[i].p_type == PT_INTERP)
      return false;
  return size > 0;
}

#endif
