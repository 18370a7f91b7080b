#include "client/ctl/result/cure.h"

#include "client/compiler/stock.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure_options.h"
#include "client/ctl/result/prose.h"

/* Takes `text`. */
static void add_distinct(GPtrArray *texts, char *text) {
  if (*text && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
    g_ptr_array_add(texts, text);
  else
    g_free(text);
}

/* ---- From the diagnosis ---- */

/* Returns the names of the compilers that the cure covers, with that of the answer's step first. */
static GPtrArray *list_compilers(const session_answer *answer) {
  GPtrArray *compilers = g_ptr_array_new_with_free_func(g_free);
  if (answer->step)
    add_distinct(compilers, bytes_to_text(answer->step->pipeline->compiler));
  for (size_t i = 0; i < answer->cause->n_cured; i++)
    add_distinct(compilers, bytes_to_text(answer->cause->cured[i]->compiler));
  if (answer->cause->n_cured || !answer->tree)
    return compilers;
  JOBS_EACH (answer->tree->jobs, job)
    if (job->command && job->command->compiler && !job_is_probe(job))
      add_distinct(compilers, bytes_to_text(job->command->compiler->name));
  return compilers;
}

char *cure_spell_switch(const session_answer *answer, PB(Switch) change) {
  g_autoptr(GPtrArray) compilers = list_compilers(answer);
  for (guint i = 0; i < compilers->len; i++) {
    char *flags = stock_switch_flags(bytes_of(compilers->pdata[i]), change);
    if (flags)
      return flags;
  }
  return g_strdup(stock_common_switch_flags(change));
}

static char *describe_other_spellings(const session_answer *answer, const char *flags) {
  g_autoptr(GPtrArray) compilers = list_compilers(answer);
  g_autoptr(GString) prose = g_string_new(NULL);
  for (guint i = 0; i < compilers->len; i++) {
    bytes compiler = bytes_of(compilers->pdata[i]);
    g_autofree char *own = stock_switch_flags(compiler, answer->cause->cure);
    if (!own || g_str_equal(own, flags))
      continue;
    g_autofree char *name = prose_code(compiler);
    g_autofree char *spelling = prose_code(bytes_of(own));
    g_string_append_printf(prose, "%sFor %s that is %s.", prose->len ? " " : "", name, spelling);
  }
  return prose->len ? g_strdup(prose->str) : NULL;
}

static tested_cure from_switch(const session_answer *answer) {
  const PB(Cause) *cause = answer->cause;
  tested_cure self = {.flags = cure_spell_switch(answer, cause->cure)};
  if (!self.flags)
    return self;
  self.sources = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < cause->n_cured; i++)
    add_distinct(self.sources, bytes_to_text(culprit_pipeline_name(cause->cured[i])));
  self.elsewhere = describe_other_spellings(answer, self.flags);
  return self;
}

/* ---- From a check of stock flags ---- */

const PB(StockCheck) *cure_find_check(const session_answer *answer, const char *flags) {
  for (size_t i = 0; i < answer->session->n_stock_checks; i++) {
    const PB(StockCheck) *check = answer->session->stock_checks[i];
    if (check->verdict && bytes_equal(check->pipeline, answer->step->pipeline->key) &&
        bytes_equal(check->options, bytes_of(flags)))
      return check;
  }
  return NULL;
}

static char *checked_source(const session_answer *answer) {
  const build_job *compile = answer_compile(answer);
  g_autofree char *source = compile ? job_source(compile) : NULL;
  return source && *source ? tree_show(answer->tree, source)
                           : culprit_place(answer->step, answer->tree);
}

static tested_cure from_checks(const session_answer *answer) {
  g_autoptr(GArray) options = cure_options_list(answer, NULL);
  for (guint i = 0; i < options->len; i++) {
    const cure_option *option = &g_array_index(options, cure_option, i);
    const PB(StockCheck) *check = cure_find_check(answer, option->flags);
    if (!check || check->verdict != PB_(VERDICT__VERDICT_GOOD))
      continue;
    tested_cure self = {.flags = g_strdup(option->flags),
                        .sources = g_ptr_array_new_with_free_func(g_free),
                        .effect = g_strdup(option->effect)};
    g_ptr_array_add(self.sources, checked_source(answer));
    return self;
  }
  return (tested_cure){0};
}

/* ---- From the baseline ---- */

/* A baseline that is only flags cures a file that it holds in the way that any flags do. */
static tested_cure from_baseline(const session_answer *answer) {
  const PB(Options) *options = answer->session->options;
  if (options->good_compiler.len || culprit_is_links(answer->culprit) ||
      answer->culprit->cures_alone != PB_(CULPRIT__CURE__CURE_YES))
    return (tested_cure){0};
  tested_cure self = {.flags = bytes_to_text(options->good_flags),
                      .sources = g_ptr_array_new_with_free_func(g_free)};
  g_ptr_array_add(self.sources, culprit_place(answer->culprit, answer->tree));
  return self;
}

tested_cure cure_find(const session_answer *answer) {
  if (!answer->cause)
    return (tested_cure){0};
  if (answer->cause->cure)
    return from_switch(answer);
  if (answer->culprit && answer->culprit->difference)
    return from_baseline(answer);
  return answer->step && !answer_clears_compiler(answer) ? from_checks(answer) : (tested_cure){0};
}

void cure_clear(tested_cure *self) {
  g_clear_pointer(&self->flags, g_free);
  g_clear_pointer(&self->sources, g_ptr_array_unref);
  g_clear_pointer(&self->effect, g_free);
  g_clear_pointer(&self->elsewhere, g_free);
}
