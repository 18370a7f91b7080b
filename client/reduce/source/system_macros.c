#include "client/reduce/source/system_macros.h"

#include <string.h>

#include "client/reduce/source/lexer.h"

enum { DEEPEST_EXPANSION = 8 };

bool macro_selects_features(const char *name) {
  return (name[0] == '_' &&
          (strstr(name, "_SOURCE") || g_str_has_prefix(name, "__STDC_") ||
           g_str_has_prefix(name, "_GLIBCXX_") || g_str_has_prefix(name, "_LIBCPP_") ||
           g_str_has_prefix(name, "__USE_"))) ||
         lexer_is_among(name, " NDEBUG _FILE_OFFSET_BITS _TIME_BITS _REENTRANT _THREAD_SAFE ");
}

static bool is_integer(const char *number, size_t length) {
  bool is_hex = g_ascii_tolower(number[1]) == 'x';
  return strcspn(number, is_hex ? ".pP" : ".eE") >= length;
}

static bool is_parameter(const lexeme *all, unsigned body, GQuark word) {
  for (unsigned i = 0; i < body; i++)
    if (all[i].word == word)
      return true;
  return false;
}

static bool is_plain(GHashTable *macros, const char *name, unsigned depth) {
  const char *definition = g_hash_table_lookup(macros, name);
  /* The compiler's own macros are not in the table. */
  if (!definition)
    return g_regex_match_simple("^__(?!B?FLT|L?DBL|DEC)[A-Z][A-Z0-9_]*(__|_C)$", name, 0, 0);
  if (depth == DEEPEST_EXPANSION)
    return false;
  g_autoptr(GArray) tokens = lexer_split(definition);
  const lexeme *all = (lexeme *)tokens->data;
  unsigned body = *definition == '(' ? all[0].partner + 1 : 0;
  for (unsigned i = body; i < tokens->len; i++) {
    const lexeme *at = &all[i];
    if (at->kind == '{' ||
        (at->kind == LEXEME_NUMBER && !is_integer(definition + at->start, at->end - at->start)))
      return false;
    bool is_pasted = i && all[i - 1].kind == '#';
    if (at->word && !is_pasted && !is_parameter(all, body, at->word) &&
        !is_plain(macros, g_quark_to_string(at->word), depth + 1))
      return false;
  }
  return true;
}

/* Those with two underscores are the library's own, and say such things as __BEGIN_DECLS. */
bool macro_stays_a_name(GHashTable *macros, const char *name) {
  return !g_str_has_prefix(name, "__") &&
         (lexer_is_among(name, " true false ") || !is_plain(macros, name, 0));
}

bool macro_expands_again(GHashTable *macros, const char *name) {
  const char *definition = g_hash_table_lookup(macros, name);
  if (!strstr(definition, name))
    return false;
  g_autoptr(GArray) tokens = lexer_split(definition);
  for (unsigned i = 0; i < tokens->len; i++)
    if (lexeme_is(&g_array_index(tokens, lexeme, i), name))
      return tokens->len > 1;
  return false;
}

bool header_is_standard(const char *name, const char *path) {
  static const char of_the_c_library[] =
      " aio alloca ar argp argz arpa asm asm-generic assert bits byteswap complex cpio ctype "
      "dirent "
      "dlfcn elf endian err errno error execinfo fcntl features fenv float fmtmsg fnmatch "
      "fpu_control "
      "fts ftw getopt glob gnu grp iconv ieee754 ifaddrs inttypes iso646 langinfo libgen libintl "
      "limits link linux locale malloc math memory mntent monetary mqueue net netdb netinet "
      "netpacket "
      "nl_types obstack paths poll pthread pty pwd regex resolv sched search semaphore setjmp "
      "shadow "
      "signal spawn stdbit stdc-predef stdint stdio stdio_ext stdlib string strings sys syscall "
      "sysexits "
      "syslog tar termios tgmath threads time uchar ucontext ulimit unistd utime utmp utmpx values "
      "wait wchar wctype wordexp ";
  g_autofree char *stem = g_strndup(name, strcspn(name, "./"));
  return lexer_is_among(stem, of_the_c_library) || strstr(path, "/c++/") ||
         g_regex_match_simple("/lib(64)?/(gcc|gcc-cross|clang)/.*/include(-fixed)?/", path, 0, 0);
}
