#include "client/shared/link_objects.h"

#include <ar.h>

#include "client/shared/elf_magic.h"

#define GIMPLE_SECTION ".gnu.lto_.symtab"

static bool is_bitcode(const char *data, size_t size) {
  return size >= 4 && memcmp(data, "BC\xc0\xde", 4) == 0;
}

/* A COFF object has no magic number. It begins with its machine, or with the mark of a big one. */
static bool is_coff(const char *data, size_t size) {
  enum { HEADER_BYTES = 20, OPTIONAL_HEADER_SIZE_AT = 16 };
  static const char *const machines[] = {"\x64\x86", "\x4c\x01", "\x64\xaa", "\xc4\x01"};
  if (size < HEADER_BYTES)
    return false;
  for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
    if (memcmp(data, machines[i], 2) == 0)
      return memcmp(data + OPTIONAL_HEADER_SIZE_AT, "\0\0", 2) == 0;
  return memcmp(data, "\0\0\xff\xff\2\0", 6) == 0;
}

static bool is_object(const char *data, size_t size) {
  return elf_type(data, size) == ET_REL || is_bitcode(data, size) || is_coff(data, size);
}

bool link_objects_is_object(const char *path) {
  g_autoptr(GBytes) content = file_map(path);
  return content && is_object(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
}

static void add(Tree__Record *record, const char *name, const char *archive, const char *data,
                size_t size) {
  digest sum = digest_of(data, size);
  Tree__Ingredient *ingredient = message_new(&tree__ingredient__descriptor);
  ingredient->name = bytes_copy(bytes_of(name));
  ingredient->archive = bytes_copy(bytes_of(archive));
  ingredient->digest = bytes_copy(digest_to_bytes(&sum));
  ingredient->bitcode = is_bitcode(data, size);
  /* clang gives a module for full LTO a flag of this name, with the value 0. */
  if (ingredient->bitcode && memmem(data, size, "ThinLTO", strlen("ThinLTO")))
    ingredient->full_lto_size = size;
  ingredient->assembled =
      elf_begins(data, size) && !memmem(data, size, ".comment", sizeof ".comment");
  ingredient->gimple =
      elf_begins(data, size) && memmem(data, size, GIMPLE_SECTION, strlen(GIMPLE_SECTION));
  MESSAGE_APPEND(record, ingredients, ingredient);
}

void link_objects_add_whole(Tree__Record *record, const char *path) {
  g_autoptr(GBytes) content = file_map(path);
  if (content)
    add(record, path, NULL, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
}

static size_t decimal(const char *field, size_t width) {
  size_t value = 0;
  for (size_t i = 0; i < width && g_ascii_isdigit(field[i]); i++)
    value = 10 * value + (size_t)(field[i] - '0');
  return value;
}

/* A name too long for the header is an offset into the member "//". Both kinds end with a slash. */
static char *member_name(const struct ar_hdr *header, bytes long_names) {
  const char *name = header->ar_name;
  size_t room = sizeof header->ar_name;
  if (name[0] == '/') {
    size_t offset = decimal(name + 1, room - 1);
    if (offset >= long_names.len)
      return g_strdup("");
    name = (const char *)long_names.data + offset;
    const char *end = memchr(name, '\n', long_names.len - offset);
    room = end ? (size_t)(end - name) : 0;
  }
  const char *slash = memrchr(name, '/', room);
  return g_strndup(name, slash ? (size_t)(slash - name) : room);
}

/* A thin archive holds only the paths of its members. */
static void add_members(Tree__Record *record, const char *archive, const char *data, size_t size,
                        bool thin) {
  g_autofree char *folder = g_path_get_dirname(archive);
  bytes long_names = {0};
  for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
    const struct ar_hdr *header = (const struct ar_hdr *)(data + at);
    at += sizeof *header;
    bool table = header->ar_name[0] == '/' && !g_ascii_isdigit(header->ar_name[1]);
    size_t length = thin && !table ? 0 : decimal(header->ar_size, sizeof header->ar_size);
    if (length > size - at)
      return;
    g_autofree char *name = table ? NULL : member_name(header, long_names);
    if (table && header->ar_name[1] == '/') {
      long_names = (bytes){length, (uint8_t *)data + at};
    } else if (name && thin) {
      g_autofree char *path = g_canonicalize_filename(name, folder);
      link_objects_add_whole(record, path);
    } else if (name && is_object(data + at, length)) {
      add(record, name, archive, data + at, length);
    }
    at += length + length % 2;
  }
}

void link_objects_add(Tree__Record *record, const char *path) {
  g_autoptr(GBytes) content = file_map(path);
  size_t size = 0;
  const char *data = content ? g_bytes_get_data(content, &size) : NULL;
  if (size < SARMAG)
    return;
  bool thin = memcmp(data, "!<thin>\n", SARMAG) == 0;
  if (thin || memcmp(data, ARMAG, SARMAG) == 0)
    add_members(record, path, data, size, thin);
  else if (is_object(data, size))
    add(record, path, NULL, data, size);
}
