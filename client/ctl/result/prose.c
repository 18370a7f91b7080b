#include "client/ctl/result/prose.h"

#include "lib/support/text.h"

char *prose_code(bytes text) {
  g_autofree char *printable = text_printable(text);
  return g_strconcat(CODE_BEGIN, printable, CODE_END, NULL);
}

char *prose_list(const GPtrArray *names, size_t limit) {
  GString *list = g_string_new(NULL);
  for (size_t i = 0; i < MIN(names->len, limit); i++) {
    g_autofree char *name = prose_code(bytes_of(names->pdata[i]));
    if (i)
      g_string_append(list, i + 1 < names->len ? ", " : " and ");
    g_string_append(list, name);
  }
  if (limit < names->len)
    g_string_append_printf(list, " and %zu more", names->len - limit);
  return g_string_free(list, FALSE);
}

static void add_word(GString *prose, const char *word) {
  size_t length = strlen(word);
  if (length && strchr(",.;:", word[length - 1]))
    length--;
  if (length && word[length - 1] == ')' && !strchr(word, '('))
    length--;
  bool is_english = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "'-+()") >= length;
  if (is_english)
    g_string_append(prose, word);
  else
    g_string_append_printf(prose, CODE_BEGIN "%.*s" CODE_END "%s", (int)length, word,
                           word + length);
}

char *prose_from_sentence(bytes sentence) {
  g_autofree char *printable = text_printable(sentence);
  g_auto(GStrv) words = g_strsplit(printable, " ", -1);
  GString *prose = g_string_new(NULL);
  for (size_t i = 0; words[i]; i++)
    add_word(g_string_append(prose, i ? " " : ""), words[i]);
  return g_string_free(prose, FALSE);
}

char *prose_plain(const char *prose) {
  g_auto(GStrv) parts = g_strsplit_set(prose, CODE_BEGIN CODE_END, -1);
  return g_strjoinv("", parts);
}
