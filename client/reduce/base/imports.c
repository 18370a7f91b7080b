#include "client/reduce/base/imports.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <gnu/lib-names.h>
#include <unistd.h>

/* It leaves out the time and other things that differ between runs. A descriptor or a stream can
 * only be one of those that the sandbox gives. */
static const char harmless[] =
    "^(_*(isoc(99|23)_)?(w?mem\\w+|st[rp]\\w+|wc\\w+|mb\\w+|bcmp|bcopy|bzero|explicit_bzero|"
    "r?index|rawmemchr|ffsl*|isw?(alnum|alpha|ascii|blank|cntrl|x?digit|graph|lower|print|punct|"
    "space|upper)|tow?(lower|upper)|ctype_\\w+|\\w*printf\\w*|v?sscanf|f?put(s|c|char)\\w*|"
    "fwrite\\w*|fflush|ferror|overflow|perror|writev?|std(out|err)|setv?buf|localeconv|"
    "(m|c|re|aligned_)alloc\\w*|posix_memalign|free|mmap(64)?|munmap|mprotect|qsort(_r)?|bsearch|"
    "abort|[eE]xit|atexit|(sig)?(set|long)jmp\\w*|raise|(sysv_)?signal|sig(action|emptyset|addset)|"
    "assert\\w*|errno_location|ato(i|l|ll|f)|(l|ll|imax)?(abs|div)|s?rand(om|_r)?|[a-z]+rand48|"
    "(hton|ntoh)[ls]|gmtime(_r)?|timegm|difftime|pthread_(mutex\\w+|rwlock\\w+|once|self|key\\w+|"
    "[gs]etspecific)|stack_chk_\\w+|fdelt_chk|tls_get_addr|libc_(start_main|single_threaded)|"
    "gmon_start__|ITM_\\w+|cxa_\\w+|g(xx|cc)_personality\\w+|Unwind_\\w+|dynamic_cast|once_proxy|"
    "(de)?register_frame_info|aeabi_\\w+|getauxval|isnan[fl]?|isinf[fl]?|finite[fl]?|signbit[fl]?|"
    "(ldexp|frexp|modf|scalbn|copysign)[fl]?)|__[a-z]+([sdtxh][ifc]){1,2}\\d?|_Z\\w+)$";

static const char harmful_cplusplus[] =
    "^_Z.*(fstream|filebuf|basic_file|filesystem|__fs|thread|random_device|chrono|St3cin|St4wcin)";

/* Of the C++ library, all but allocation, errors and the type information. */
static const char opaque_cplusplus[] =
    "^_Z(?!n[wa]|d[la]|T[IVS]|St\\d+__throw|St9terminate|St7nothrow)";

static GPtrArray *read_imports(Elf *elf) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
      continue;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (symbol.st_shndx == SHN_UNDEF && name && *name)
        g_ptr_array_add(names, g_strdup(name));
    }
    return names;
  }
  return NULL;
}

/* Returns NULL unless it is a dynamically linked program. */
static GPtrArray *list_imports(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  GPtrArray *names = elf ? read_imports(elf) : NULL;
  elf_end(elf);
  close(fd);
  return names;
}

static bool is_mathematics(const char *name) {
  void *library = dlopen(LIBM_SO, RTLD_LAZY);
  if (!library)
    return false;
  /* The search also covers the libraries that this one needs. */
  Dl_info found;
  void *address = dlsym(library, name);
  bool is_its_own =
      address && dladdr(address, &found) && g_str_has_prefix(path_name(found.dli_fname), "libm");
  dlclose(library);
  return is_its_own;
}

bool imports_check(const char *path, GError **error) {
  g_autoptr(GPtrArray) names = list_imports(path);
  if (!names)
    return error_set(error, "it cannot be told what it calls, as it is not linked dynamically");
  g_autoptr(GRegex) allowed = g_regex_new(harmless, G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) refused = g_regex_new(harmful_cplusplus, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    bool is_allowed = g_regex_match(allowed, name, 0, NULL) || is_mathematics(name);
    if (!is_allowed || g_regex_match(refused, name, 0, NULL))
      return error_set(
          error, "it calls %s, which may reach outside its process or differ between runs", name);
  }
  return true;
}

bool imports_check_source(const char *text, GError **error) {
  static const char pattern[] = "asm[^;\"]*(\"[^\"]*\"\\s*)*\"[^\"]*(?<![a-mo-su-z_])"
                                "(syscall|sysenter|int\\s+\\$+(0x80|128)|svc|swi|ecall|sc)\\b";
  return !strstr(text, "asm") || !g_regex_match_simple(pattern, text, G_REGEX_RAW, 0) ||
         error_set(error,
                   "it calls the kernel from assembly, and so may reach outside its process");
}

bool imports_use_cplusplus_library(const char *path) {
  g_autoptr(GPtrArray) names = list_imports(path);
  for (guint i = 0; names && i < names->len; i++)
    if (g_regex_match_simple(opaque_cplusplus, names->pdata[i], G_REGEX_RAW, 0))
      return true;
  return false;
}
