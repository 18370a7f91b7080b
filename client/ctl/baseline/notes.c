#include "client/ctl/baseline/notes.h"

#include <libiberty/demangle.h>

#include "client/ctl/base/secrets.h"
#include "lib/support/text.h"

enum { MAX_FINDINGS = 50, MAX_ABI = 8, MAX_TEXT_BYTES = 600, MAX_SYMBOL_BYTES = 2000, LISTED = 5 };

typedef struct ranked_finding {
  note_rank rank;
  PB(Difference__Finding) *finding;
} ranked_finding;

void notes_init(difference_notes *self, command_pair *pair, PB(Difference) *into) {
  *self = (difference_notes){.pair = pair,
                             .own = pair->sides[SIDE_OWN].label,
                             .good = pair->sides[SIDE_BASELINE].label,
                             .into = into,
                             .ranked = g_array_new(FALSE, FALSE, sizeof(ranked_finding))};
}

static int compare_ranks(const void *a, const void *b) {
  return (int)((const ranked_finding *)a)->rank - (int)((const ranked_finding *)b)->rank;
}

static PB(Difference__Finding) *finding_at(const difference_notes *self, guint index) {
  return g_array_index(self->ranked, ranked_finding, index).finding;
}

/* A few findings about the whole file must not be crowded out by those of many functions. */
void notes_finish(difference_notes *self) {
  g_array_sort(self->ranked, compare_ranks);
  size_t general = 0;
  for (guint i = 0; i < self->ranked->len; i++)
    general += !finding_at(self, i)->symbol.len && !finding_at(self, i)->place;
  for (guint i = 0; i < self->ranked->len; i++) {
    PB(Difference__Finding) *finding = finding_at(self, i);
    bool is_general = !finding->symbol.len && !finding->place;
    general -= is_general;
    if (self->into->n_findings + (is_general ? 0 : general) < MAX_FINDINGS)
      MESSAGE_APPEND(self->into, findings, finding);
    else
      message_free(finding);
  }
  g_array_unref(self->ranked);
}

G_GNUC_PRINTF(2, 0)
static bytes write_sentence(const difference_notes *self, const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  secrets_blank(self->pair->secrets, text, strlen(text));
  if (strlen(text) > MAX_TEXT_BYTES)
    g_strlcpy(text + MAX_TEXT_BYTES - strlen("..."), "...", sizeof "...");
  if (g_str_has_prefix(text, "the "))
    text[0] = 'T';
  return bytes_of(text_printable(bytes_of(text)));
}

static bool is_same(const PB(Difference__Finding) *a, const PB(Difference__Finding) *b) {
  return bytes_equal(a->text, b->text) && bytes_equal(a->symbol, b->symbol);
}

void notes_add(difference_notes *self, note_head head, const char *format, ...) {
  AUTO_MESSAGE PB(Difference__Finding) *finding =
      message_new(&bisect__v1__difference__finding__descriptor);
  va_list arguments;
  va_start(arguments, format);
  finding->text = write_sentence(self, format, arguments);
  va_end(arguments);
  finding->kind = head.kind;
  if (head.symbol && strlen(head.symbol) <= MAX_SYMBOL_BYTES)
    finding->symbol = bytes_copy(bytes_of(head.symbol));
  finding->place = head.file ? pair_place(self->pair, head.file, head.line) : NULL;
  for (guint i = 0; i < self->ranked->len; i++)
    if (is_same(finding_at(self, i), finding))
      return;
  for (size_t i = 0; i < self->into->n_findings; i++)
    if (is_same(self->into->findings[i], finding))
      return;
  ranked_finding added = {head.rank, g_steal_pointer(&finding)};
  g_array_append_val(self->ranked, added);
}

void notes_add_abi(difference_notes *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  bytes text = write_sentence(self, format, arguments);
  va_end(arguments);
  bool is_wanted = self->into->n_abi < MAX_ABI;
  for (size_t i = 0; i < self->into->n_abi; i++)
    is_wanted &= !bytes_equal(self->into->abi[i], text);
  if (is_wanted)
    MESSAGE_APPEND(self->into, abi, text);
  else
    g_free(text.data);
}

char *notes_list(const GPtrArray *names) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(names->len, LISTED); i++) {
    const char *separator = i + 1 == names->len ? " and " : ", ";
    g_string_append_printf(list, "%s%s", i ? separator : "", (const char *)names->pdata[i]);
  }
  if (names->len > LISTED)
    g_string_append_printf(list, " and %u more", names->len - LISTED);
  return g_string_free(list, FALSE);
}

char *notes_demangle(const char *symbol) {
  return cplus_demangle_v3(symbol, DMGL_ANSI) ?: g_strdup(symbol);
}
