#include "client/reduce/record/operands.h"

#include <glib.h>

/* The first that matches counts. A size of 0 stands for the vector register's. */
static const struct {
  const char *pattern;
  unsigned size;
} mnemonics[] = {
    {"^mov[sz]b|^(mov|cmp|test|add|sub|and|x?or)b$", 1},
    {"^mov[sz]w|^(mov|cmp|test|add|sub|and|x?or)w$", 2},
    {"^(movslq|v?movd|v?cvtt?ss2\\w+|v?cvtsi2s[sd]l|flds)$", 4},
    {"^(v?movq|v?cvtt?sd2\\w+|v?cvtsi2s[sd]q|fldl|pushq|callq?)$", 8},
    {"^(mov|cmp|test|add|sub|and|x?or|imul|i?div)l$|^v?(mov|add|sub|mul|div|u?comi)ss$", 4},
    {"^(mov|cmp|test|add|sub|and|x?or|imul|i?div)q$|^v?(mov|add|sub|mul|div|u?comi)sd$", 8},
    {"^fldt$", 10},
    {"^v?mov([au]p[sd]|dq[au]\\d*)$", 0},
};

static unsigned size_for(const char *mnemonic, const char *line) {
  static GRegex *patterns[G_N_ELEMENTS(mnemonics)];
  for (size_t i = 0; i < G_N_ELEMENTS(mnemonics); i++) {
    patterns[i] = patterns[i] ?: g_regex_new(mnemonics[i].pattern, G_REGEX_RAW, 0, NULL);
    if (g_regex_match(patterns[i], mnemonic, 0, NULL))
      return mnemonics[i].size ?: strstr(line, "%zmm") ? 64 : strstr(line, "%ymm") ? 32 : 16;
  }
  return 0;
}

bool operands_find_memory(const char *line, memory_operand *found) {
  static GRegex *pattern;
  if (strstr(line, "(%rbp") || strstr(line, "(%rsp") || strstr(line, ".L") || strchr(line, '@'))
    return false;
  /* The mnemonic, an operand with registers or a bare symbol, and any comma after it. */
  pattern = pattern
                ?: g_regex_new("^\\s+([a-z]\\w*)\\s+(?:[^(#]*,\\s+)?\\*?"
                               "([\\w.+-]*\\([%,][^)]*\\)|(?<=\\s)[A-Za-z_][\\w.+-]*)(,?)",
                               G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(pattern, line, 0, &match))
    return false;
  g_autofree char *mnemonic = g_match_info_fetch(match, 1), *comma = g_match_info_fetch(match, 3);
  int start, end;
  g_match_info_fetch_pos(match, 2, &start, &end);
  *found = (memory_operand){line + start, end - start, size_for(mnemonic, line),
                            .is_written = strstr(mnemonic, "mov") && !*comma};
  return found->size && (!g_str_has_prefix(mnemonic, "call") || line[start - 1] == '*');
}
