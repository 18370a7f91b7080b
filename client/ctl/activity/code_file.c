#include "client/ctl/activity/code_file.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "lib/common/digest.h"

struct code_files {
  int64_t since_ns;
  char *const *own_folders;
  /* From a text that tells one version of one file, to its code_file. */
  GHashTable *by_identity;
};

typedef struct file_reader {
  code_file *file;
  Elf *elf;
  const uint8_t *content;
  size_t size;
  bool has_interpreter;
  /* The set of the addresses at which .eh_frame describes a function. */
  GHashTable *unwindable;
  /* The code_function of each symbol that is at none of those, and whether main is among them. */
  GArray *without_unwinding;
  bool main_lacks_unwinding;
} file_reader;

static bool is_within(const file_reader *self, uint64_t offset, uint64_t size) {
  return offset <= self->size && size <= self->size - offset;
}

/* ---- Segments and sections ---- */

static bool has_interpreter(Elf *elf) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
    if (segment.p_type == PT_INTERP)
      return true;
  return false;
}

static Elf_Scn *find_section(const file_reader *self, const char *name, GElf_Shdr *header) {
  size_t names = 0;
  elf_getshdrstrndx(self->elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(self->elf, section));)
    if (gelf_getshdr(section, header) &&
        g_strcmp0(elf_strptr(self->elf, names, header->sh_name), name) == 0)
      return section;
  return NULL;
}

static bool section_contains(const file_reader *self, const char *name, const char *text) {
  GElf_Shdr header;
  return find_section(self, name, &header) && is_within(self, header.sh_offset, header.sh_size) &&
         memmem(self->content + header.sh_offset, header.sh_size, text, strlen(text));
}

/* On both processors, each description begins with the distance from there to its function. */
static void read_unwind_table(const file_reader *self) {
  GElf_Shdr header;
  Elf_Scn *section = find_section(self, ".eh_frame", &header);
  Elf_Data *table = section ? elf_rawdata(section, NULL) : NULL;
  if (!table || !table->d_buf)
    return;
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off at = 0; dwarf_next_cfi(self->content, table, true, at, &at, &entry) == 0;) {
    int32_t distance;
    if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof distance)
      continue;
    memcpy(&distance, entry.fde.start, sizeof distance);
    uint64_t address = header.sh_addr + (entry.fde.start - (uint8_t *)table->d_buf) + distance;
    g_hash_table_add(self->unwindable, GSIZE_TO_POINTER(address));
  }
}

/* ---- Symbols ---- */

/* Returns false unless the symbol can take a breakpoint. */
static bool locate_function(const file_reader *self, const GElf_Sym *symbol,
                            code_function *function) {
  GElf_Shdr section;
  if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_size < processor.instruction_bytes ||
      symbol->st_value % processor.instruction_bytes || symbol->st_shndx >= SHN_LORESERVE ||
      !gelf_getshdr(elf_getscn(self->elf, symbol->st_shndx), &section) ||
      section.sh_type != SHT_PROGBITS || !(section.sh_flags & SHF_EXECINSTR) ||
      symbol->st_value - section.sh_addr >= section.sh_size)
    return false;
  *function = (code_function){.offset = section.sh_offset + (symbol->st_value - section.sh_addr),
                              .size = (uint32_t)symbol->st_size};
  if (!is_within(self, function->offset, processor.instruction_bytes))
    return false;
  memcpy(function->first_bytes, self->content + function->offset, processor.instruction_bytes);
  return memcmp(function->first_bytes, processor.breakpoint, processor.instruction_bytes) != 0;
}

static void note_loader_hook(const file_reader *self, const code_function *hook) {
  enum { MAX_DISTANCE = 4096 };
  unsigned step = processor.instruction_bytes;
  for (uint64_t at = hook->offset + step;
       at < hook->offset + MAX_DISTANCE && is_within(self, at, step); at += step) {
    if (memcmp(self->content + at, processor.return_instruction, step) == 0) {
      self->file->loader_hook = *hook;
      self->file->spare_return = at;
      return;
    }
  }
}

static bool is_named(bytes name, const char *text) { return bytes_equal(name, bytes_of(text)); }

/* These sanitizers look for leaks by attaching to their own process. */
static bool starts_leak_checker(bytes name) {
  return is_named(name, "__asan_init") || is_named(name, "__lsan_init") ||
         is_named(name, "__hwasan_init");
}

/* A program that checksums its code needs to know where that lies. Linkers define the first three
 * only if they are used, except for mold. */
static bool marks_bounds_of_code(const file_reader *self, bytes name) {
  if (is_named(name, "etext") || is_named(name, "__etext") || is_named(name, "__executable_start"))
    return !section_contains(self, ".comment", "mold ");
  return is_named(name, "FIPS_text_start") || is_named(name, "BORINGSSL_bcm_text_start") ||
         is_named(name, "wolfCrypt_FIPS_first");
}

static void note_hazards(const file_reader *self, const GElf_Sym *symbol, bytes name) {
  code_file *file = self->file;
  bool is_import = symbol->st_shndx == SHN_UNDEF;
  if (is_import && GELF_ST_BIND(symbol->st_info) == STB_WEAK)
    return;
  /* A dynamic program that defines ptrace only intercepts it, as sanitizers do. */
  file->calls_ptrace |= is_named(name, "ptrace") && (is_import || !self->has_interpreter);
  file->inspects_itself |=
      starts_leak_checker(name) || (file->built && marks_bounds_of_code(self, name));
}

static void take_symbol(file_reader *self, const GElf_Sym *symbol, bytes name) {
  note_hazards(self, symbol, name);
  bool is_hook = is_named(name, "_dl_debug_state");
  code_function function;
  if (!(is_hook || self->file->built) || !locate_function(self, symbol, &function))
    return;
  function.hash = digest_function(name);
  if (is_hook) {
    note_loader_hook(self, &function);
  } else if (g_hash_table_contains(self->unwindable, GSIZE_TO_POINTER(symbol->st_value))) {
    g_array_append_val(self->file->functions, function);
  } else {
    g_array_append_val(self->without_unwinding, function);
    self->main_lacks_unwinding |= is_named(name, "main");
  }
}

static void read_symbols(file_reader *self) {
  GElf_Shdr header;
  Elf_Scn *table = find_section(self, ".symtab", &header) ?: find_section(self, ".dynsym", &header);
  Elf_Data *symbols = table ? elf_getdata(table, NULL) : NULL;
  GElf_Sym symbol;
  for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
    const char *name = elf_strptr(self->elf, header.sh_link, symbol.st_name);
    /* A version may follow the name. */
    if (name)
      take_symbol(self, &symbol, (bytes){strcspn(name, "@"), (uint8_t *)name});
  }
}

static int compare_functions(const void *a, const void *b) {
  const code_function *first = a;
  const code_function *second = b;
  return (first->offset > second->offset) - (first->offset < second->offset);
}

/* Assembly may call its data a function, and a breakpoint would change that data. So if the
 * compiler has described its own functions for unwinding, the others are left alone. */
static void settle_functions(const file_reader *self) {
  GArray *functions = self->file->functions;
  const GArray *others = self->without_unwinding;
  if (self->main_lacks_unwinding || others->len > functions->len)
    g_array_append_vals(functions, others->data, others->len);
  g_array_sort(functions, compare_functions);
}

/* ---- Files ---- */

static void read_elf(code_file *file, Elf *elf) {
  GElf_Ehdr header;
  g_autoptr(GArray) without_unwinding = g_array_new(false, false, sizeof(code_function));
  g_autoptr(GHashTable) unwindable = g_hash_table_new(NULL, NULL);
  file_reader reader = {
      .file = file, .elf = elf, .unwindable = unwindable, .without_unwinding = without_unwinding};
  reader.content = (const uint8_t *)elf_rawfile(elf, &reader.size);
  file->native = reader.content && gelf_getehdr(elf, &header) &&
                 header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == processor.machine;
  if (!file->native)
    return;
  reader.has_interpreter = has_interpreter(elf);
  if (file->built)
    read_unwind_table(&reader);
  read_symbols(&reader);
  settle_functions(&reader);
  /* Test frameworks read this from /proc, and then stop at a failure for the debugger's sake. */
  file->inspects_itself |= file->built && section_contains(&reader, ".rodata", "TracerPid");
}

static code_file *code_file_new(const char *path, bool built) {
  code_file *file = g_new(code_file, 1);
  *file =
      (code_file){.built = built, .functions = g_array_new(false, false, sizeof(code_function))};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return file;
  Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  if (elf)
    read_elf(file, elf);
  elf_end(elf);
  close(fd);
  return file;
}

static void code_file_free(void *pointer) {
  code_file *file = pointer;
  g_array_unref(file->functions);
  g_free(file);
}

code_files *code_files_new(int64_t since_ns, char *const *own_folders) {
  elf_version(EV_CURRENT);
  code_files *self = g_new(code_files, 1);
  *self = (code_files){since_ns, own_folders,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, code_file_free)};
  return self;
}

void code_files_free(code_files *self) {
  g_hash_table_unref(self->by_identity);
  g_free(self);
}

static bool is_own(const code_files *self, const char *path) {
  g_autofree char *target = g_file_read_link(path, NULL);
  for (char *const *folder = self->own_folders; *folder; folder++)
    if (g_str_has_prefix(target ?: path, *folder))
      return true;
  return false;
}

code_file *code_files_get(code_files *self, const char *path, const struct stat *status) {
  int64_t changed_ns =
      status->st_ctim.tv_sec * G_GINT64_CONSTANT(1000000000) + status->st_ctim.tv_nsec;
  g_autofree char *identity =
      g_strdup_printf("%ju %ju %jd %jd", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
                      (intmax_t)status->st_size, (intmax_t)changed_ns);
  code_file *file = g_hash_table_lookup(self->by_identity, identity);
  if (!file) {
    file = code_file_new(path, changed_ns >= self->since_ns && !is_own(self, path));
    g_hash_table_insert(self->by_identity, g_steal_pointer(&identity), file);
  }
  return file;
}

guint code_file_search(const code_file *self, uint64_t offset) {
  guint low = 0;
  for (guint high = self->functions->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (code_file_function(self, middle)->offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
