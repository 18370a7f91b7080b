#include "client/ctl/result/cure_options.h"

#include "client/compiler/stock.h"
#include "client/compiler/stock_flags.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/prose.h"
#include "lib/support/text.h"

typedef struct option_list {
  GArray *options;
  stock_operations stock;
  unsigned major_version;
} option_list;

static void clear_option(void *option) {
  g_free(((cure_option *)option)->flags);
  g_free(((cure_option *)option)->effect);
}

static void add_option(option_list *self, const char *flags, const char *effect, bool is_one_step) {
  for (guint i = 0; i < self->options->len; i++)
    if (g_str_equal(g_array_index(self->options, cure_option, i).flags, flags))
      return;
  cure_option option = {g_strdup(flags), g_strdup(effect), is_one_step};
  g_array_append_val(self->options, option);
}

static void add_one_step(option_list *self, const PB(Culprit) *suspect) {
  g_auto(stock_skip) skip = self->stock.skip_step(suspect);
  if (!skip.safe_to_run || suspect->pipeline->stage != PB_(STAGE__STAGE_COMPILE))
    return;
  g_autofree char *pass = prose_code(suspect->step->id->pass);
  g_autofree char *symbol = prose_code(suspect->step->id->symbol);
  g_autofree char *effect =
      skip.one_function ? g_strdup_printf("turns off %s for the function %s alone", pass, symbol)
                        : g_strdup("turns off one pass in that file");
  add_option(self, skip.flags, effect, skip.one_function);
}

static void add_one_pass(option_list *self, const PB(Culprit) *suspect) {
  const PB(Step) *step = suspect->step;
  g_autofree char *pass = stock_plain_name(step->id->pass);
  if (!pass)
    return;
  g_autoptr(GPtrArray) cures = g_ptr_array_new_with_free_func(g_free);
  self->stock.pass_cures(pass, step->required, self->major_version, cures);
  g_autofree char *name = prose_code(step->id->pass);
  g_autofree char *effect = g_strdup_printf("holds back %s throughout that file", name);
  for (guint i = 0; i < cures->len; i++)
    add_option(self, cures->pdata[i], effect, false);
}

static void add_one_function(option_list *self, const PB(Culprit) *suspect) {
  g_autofree char *symbol = stock_plain_name(suspect->step->id->symbol);
  g_autofree char *flags = symbol ? self->stock.function_cure(symbol) : NULL;
  if (!flags)
    return;
  g_autofree char *function = prose_code(bytes_of(symbol));
  g_autofree char *attribute = prose_code(bytes_of(self->stock.unoptimized_attribute));
  g_autofree char *effect =
      g_strdup_printf("gives the function %s alone the attribute %s", function, attribute);
  add_option(self, flags, effect, false);
}

static void add_whole_file(option_list *self, const char *flags) {
  bool at_link_time = !flags || flags_optimize_at_link_time(flags);
  g_autofree char *level = text_first_match("^(?:.* )?-O(\\w*)(?: |$)", flags ?: "-O3");
  if (at_link_time)
    add_option(self, "-fno-lto", "keeps that file out of link-time optimization", false);
  if (level && g_regex_match_simple("^([3-9]|fast)", level, G_REGEX_RAW, 0))
    add_option(self, "-O2", "optimizes that file less", false);
  if (level && g_regex_match_simple("^([2-9sz]|fast)", level, G_REGEX_RAW, 0))
    add_option(self, "-O1", "optimizes that file less", false);
  add_option(self, "-O0", "leaves that file unoptimized", false);
  if (at_link_time)
    add_option(self, "-O0 -fno-lto", "leaves that file unoptimized", false);
}

static void add_suspect(GPtrArray *suspects, const PB(Culprit) *step) {
  const PB(Culprit) *first = suspects->pdata[0];
  if (step && step != first && !step->difference &&
      bytes_equal(step->pipeline->key, first->pipeline->key))
    g_ptr_array_add(suspects, (void *)step);
}

/* The failure needs the step at fault, the culprit and every step of its chain, so stopping any of
 * them may do. */
GArray *cure_options_list(const session_answer *answer, const char *flags) {
  const build_job *compile = answer_compile(answer);
  const Tree__Compiler *used = compile && compile->command ? compile->command->compiler : NULL;
  g_autofree char *compiler = bytes_to_text(used ? used->name : answer->step->pipeline->compiler);
  option_list self = {.options = g_array_new(FALSE, FALSE, sizeof(cure_option)),
                      .stock = stock_of_compiler(bytes_of(compiler))};
  g_array_set_clear_func(self.options, clear_option);
  self.major_version = self.stock.driver_version(compiler);

  g_autoptr(GPtrArray) suspects = g_ptr_array_new();
  g_ptr_array_add(suspects, (void *)answer->step);
  add_suspect(suspects, answer->culprit);
  guint outside_chain = suspects->len;
  for (size_t i = answer->culprit ? answer->culprit->n_chain : 0; i-- > 0;)
    add_suspect(suspects, answer->culprit->chain[i]);

  guint with_passes = culprit_is_whole_file(answer->step) ? 0 : suspects->len;
  for (guint i = 0; i < with_passes; i++)
    add_one_step(&self, suspects->pdata[i]);
  for (guint i = 0; i < with_passes; i++)
    add_one_pass(&self, suspects->pdata[i]);
  for (guint i = 0; i < outside_chain; i++)
    add_one_function(&self, suspects->pdata[i]);
  add_whole_file(&self, flags);
  return self.options;
}
