#include "client/ctl/result/cause_story.h"

#include "client/ctl/base/cli.h"
#include "client/ctl/result/cause_terms.h"
#include "client/ctl/result/culprit_text.h"
#include "client/ctl/result/cure.h"
#include "client/ctl/result/difference_story.h"
#include "client/ctl/result/prose.h"
#include "client/ctl/result/result.h"

enum { BRIEF_SIGHTINGS = 3, BRIEF_EVIDENCE = 5, FULL_CONTEXT_LINES = 3, LISTED_SOURCES = 5 };

typedef struct story_teller {
  cause_story *story;
  const session_answer *answer;
  const PB(Cause) *cause;
  source_finder *sources;
  bool is_brief;
} story_teller;

static const char *keep(const story_teller *self, char *text) {
  g_ptr_array_add(self->story->texts, text);
  return text;
}

/* Short forms that keep the sentences readable. Each string lives as long as the story. */
#define SAY(...) keep(self, g_strdup_printf(__VA_ARGS__))
#define CODE(text) keep(self, prose_code(bytes_of(text)))
#define QUOTE(sentence) keep(self, prose_from_sentence(sentence))
#define ADD(list, ...) g_ptr_array_add(self->story->list, (char *)SAY(__VA_ARGS__))

static size_t count_told(const story_teller *self, size_t count) {
  return self->is_brief ? MIN(count, BRIEF_SIGHTINGS) : count;
}

static const char *name_step(const story_teller *self, const PB(Culprit) *step) {
  return keep(self, culprit_prose(step, self->answer->tree));
}

/* ---- What goes wrong ---- */

static void explain_evaluation_order(const story_teller *self) {
  ADD(explanation, "It %s on the order in which the parts of one expression are evaluated.",
      answer_is_shown(self->answer) ? "depends" : "seems to depend");
  ADD(explanation, "The language leaves that order open, and the two compiles choose differently.");
  self->story->advice = "It is for the program's authors to mend, and not the compiler's. Make "
                        "each of those calls in a statement of its own.";
}

static void explain_program(const story_teller *self) {
  const promise_terms *promise = cause_terms_of_promise(self->cause->promise);
  ADD(explanation, "It %s undefined behaviour: %s.",
      answer_is_shown(self->answer) ? "has" : "seems to have", promise->breach);
  ADD(explanation, "The compiler is allowed to assume that %s.", promise->assumption);
  self->story->advice = SAY("It is for the program's authors to mend, and not the compiler's.%s%s",
                            promise->mend ? " " : "", promise->mend ?: "");
}

static void explain_flag(const story_teller *self) {
  const licence_terms *licence = cause_terms_of_licence(self->cause->cure);
  self->story->verdict = SAY("the flag %s is at fault", CODE(licence->flag));
  ADD(explanation, "It lets the compiler %s, and that changes a result which the %s needs.",
      licence->allows, result_subject(self->answer->session));
  if (self->cause->cure == PB_(SWITCH__SWITCH_NO_CONTRACTION))
    ADD(explanation, "Compilers turn it on by default.");
  else
    ADD(explanation, "The build may get it from a wider flag, such as %s.",
        CODE(self->cause->cure == PB_(SWITCH__SWITCH_EXACT_FLOAT) ? "-Ofast" : "-ffast-math"));
  self->story->advice = "The compiler did only what the flag allows. Keep the flag away from this "
                        "code, or have the test allow for it.";
}

static const char *say_what_the_step_does(const PB(Cause) *cause) {
  switch (cause->kind) {
  case PB_(CAUSE__KIND__KIND_WRONG_REWRITE):
    return "rewrites the code so that it does something else";
  case PB_(CAUSE__KIND__KIND_FALSE_FACT):
    return "records something about the code that is not true";
  case PB_(CAUSE__KIND__KIND_UNDEFINED_CODE):
    return "brings in undefined behaviour that the program does not have";
  case PB_(CAUSE__KIND__KIND_CODE_GENERATION):
    return "turns sound code into wrong machine code";
  case PB_(CAUSE__KIND__KIND_CRASH):
    return "crashes";
  case PB_(CAUSE__KIND__KIND_HANG):
    return "hangs";
  default:
    return "goes wrong";
  }
}

static void explain_compiler(const story_teller *self) {
  const session_answer *answer = self->answer;
  self->story->verdict = "the compiler is at fault";
  if (!self->cause->step)
    return;
  bytes compiler = answer->step->pipeline->compiler;
  ADD(explanation, "%s goes wrong in %s.", compiler.len ? keep(self, prose_code(compiler)) : "It",
      name_step(self, answer->step));
  if (self->cause->kind != PB_(CAUSE__KIND__KIND_UNKNOWN))
    ADD(explanation, "That step %s.", say_what_the_step_does(self->cause));
  for (size_t i = 0; i < self->cause->n_instructions; i++)
    ADD(explanation, "It mistranslates %s.", keep(self, prose_code(self->cause->instructions[i])));
  if (answer->culprit && answer->culprit != answer->step && !answer->culprit->difference)
    ADD(explanation, "The %s starts to fail at another step, %s, which %sonly exposes this.",
        result_subject(answer->session), keep(self, prose_code(answer->culprit->step->id->pass)),
        answer_is_shown(self->answer) ? "" : "probably ");
}

static void explain_blame(const story_teller *self) {
  switch (self->cause->blame) {
  case PB_(CAUSE__BLAME__BLAME_PROGRAM):
    self->story->verdict = "the program is at fault";
    if (self->cause->kind == PB_(CAUSE__KIND__KIND_EVALUATION_ORDER))
      explain_evaluation_order(self);
    else
      explain_program(self);
    break;
  case PB_(CAUSE__BLAME__BLAME_FLAG):
    explain_flag(self);
    break;
  case PB_(CAUSE__BLAME__BLAME_COMPILER):
    explain_compiler(self);
    break;
  default:
    self->story->verdict = "unknown";
    ADD(explanation, "No experiment could tell whether the compiler or the program is at fault.");
  }
}

static void explain(const story_teller *self) {
  explain_blame(self);
  const char *certainty = cause_terms_certainty(self->cause);
  if (certainty) {
    self->story->verdict = SAY("%s (%s)", self->story->verdict, certainty);
    ADD(explanation, "%s",
        answer_is_shown(self->answer)
            ? "Shown means that an experiment saw the fault, and that the failure needs it."
            : "Likely means that this is inferred from the evidence, and not proven.");
  }
  if (self->cause->caveat.len)
    ADD(explanation, "%s", QUOTE(self->cause->caveat));
}

/* ---- Where ---- */

static bool has_line(const PB(Place) *place) { return place && place->line; }

static const char *name_place(const story_teller *self, const PB(Place) *place, bytes pipeline) {
  g_autofree char *file = source_finder_show(self->sources, place->file, pipeline);
  return CODE(SAY("%s:%u", file, place->line));
}

static const char *number_lines(const story_teller *self, const PB(Place) *place, bytes pipeline) {
  uint32_t context = self->is_brief ? 0 : FULL_CONTEXT_LINES;
  uint32_t first = place->line - MIN(context, place->line - 1);
  g_auto(GStrv) lines =
      source_finder_read(self->sources, place->file, pipeline, first, place->line + context);
  if (!lines || g_strv_length(lines) <= place->line - first)
    return NULL;
  GString *numbered = g_string_new(NULL);
  for (uint32_t i = 0; lines[i]; i++)
    g_string_append_printf(numbered, "%s%c%5u | %s", i ? "\n" : "",
                           context && first + i == place->line ? '>' : ' ', first + i, lines[i]);
  return keep(self, g_string_free(numbered, FALSE));
}

static void add_excerpt(const story_teller *self, const char *caption, const PB(Place) *place,
                        bytes pipeline) {
  story_excerpt excerpt = {caption, has_line(place) ? number_lines(self, place, pipeline) : NULL};
  g_array_append_val(self->story->excerpts, excerpt);
}

static const char *locate_sighting(const story_teller *self, const PB(Sighting) *seen) {
  g_autofree char *function = culprit_demangle(seen->symbol);
  const char *where = has_line(seen->place) ? name_place(self, seen->place, seen->pipeline) : NULL;
  if (function)
    where = where ? SAY("%s, in %s", where, CODE(function)) : SAY("In %s", CODE(function));
  return where ?: "At an unknown place";
}

static const char *say_what_the_other_is(PB(Promise) promise) {
  if (promise == PB_(PROMISE__PROMISE_ALIASING) || promise == PB_(PROMISE__PROMISE_RESTRICT) ||
      promise == PB_(PROMISE__PROMISE_NO_RACE))
    return "the other access";
  return promise == PB_(PROMISE__PROMISE_LIFETIME) ? "where the object was declared or freed"
                                                   : "the declaration, or the other access";
}

static void add_sighting(const story_teller *self, const PB(Sighting) *seen) {
  const char *caption =
      SAY("%s: %s", locate_sighting(self, seen),
          seen->detail.len ? QUOTE(seen->detail) : cause_terms_of_promise(seen->promise)->breach);
  if (self->cause->blame == PB_(CAUSE__BLAME__BLAME_COMPILER))
    caption = SAY("%s (seen once that step has run)", caption);
  add_excerpt(self, caption, seen->place, seen->pipeline);
  if (has_line(seen->other) && !answer_same_place(seen->place, seen->other))
    add_excerpt(self,
                SAY("%s: %s", name_place(self, seen->other, seen->pipeline),
                    say_what_the_other_is(seen->promise)),
                seen->other, seen->pipeline);
}

/* A wrong rewrite has no line of its own. */
static void add_definition(const story_teller *self, const PB(Culprit) *step) {
  PB(Place) place = PB_(PLACE__INIT);
  place.file = step->step->file;
  place.line = step->step->line;
  if (place.file.len && place.line)
    add_excerpt(self,
                SAY("%s: the start of the code that the step works on",
                    name_place(self, &place, step->pipeline->key)),
                &place, step->pipeline->key);
}

static void add_excerpts(const story_teller *self) {
  const PB(Cause) *cause = self->cause;
  if (cause->n_places)
    self->story->first_place =
        name_place(self, cause->places[0], answer_pipeline_of(self->answer, cause->places[0]));
  else if (cause->step && !cause->n_sightings)
    add_definition(self, cause->step);
  size_t told = count_told(self, cause->n_sightings);
  for (size_t i = 0; i < told; i++)
    add_sighting(self, cause->sightings[i]);
  if (told < cause->n_sightings)
    add_excerpt(self,
                SAY("And %zu more, which %s lists", cause->n_sightings - told, CODE("--json")),
                NULL, (bytes){0});
  for (size_t i = 0; i < cause->n_places && !cause->n_sightings; i++) {
    bytes pipeline = answer_pipeline_of(self->answer, cause->places[i]);
    add_excerpt(self, name_place(self, cause->places[i], pipeline), cause->places[i], pipeline);
  }
}

/* ---- The cure ---- */

static const char *name_compiles(const story_teller *self, const GPtrArray *sources) {
  if (!sources->len)
    return "the flags of the whole build";
  const char *list = keep(self, prose_list(sources, self->is_brief ? LISTED_SOURCES : SIZE_MAX));
  return SAY("the compile%s of %s", cli_plural(sources->len), list);
}

static const char *say_what_became_of_others(const session_answer *answer) {
  const char *text = "";
  /* A cure that was found with files held is tried again in the build as it is. */
  if (answer->culprit && answer->culprit->rest_held && answer->cause->cure)
    return text;
  for (size_t i = 0; i < answer->conclusion->n_culprits; i++) {
    const PB(Culprit) *other = answer->conclusion->culprits[i];
    if (other != answer->culprit && other->difference)
      return ", with other culprits skipped or built as in the baseline";
    if (other != answer->culprit)
      text = ", with other culprits skipped";
  }
  return text;
}

static const char *describe_cure(const story_teller *self) {
  if (self->answer->culprit && self->answer->culprit->difference && !self->cause->cure)
    return keep(self, difference_story_cure(self->answer));
  g_auto(tested_cure) cure = cure_find(self->answer);
  if (!cure.flags)
    return NULL;
  const char *text = SAY("add %s to %s.", CODE(cure.flags), name_compiles(self, cure.sources));
  if (cure.elsewhere)
    text = SAY("%s %s", text, cure.elsewhere);
  if (cure.effect)
    text = SAY("%s It %s.", text, cure.effect);
  return SAY("%s In a trial, the %s passed with it%s.", text, result_subject(self->answer->session),
             say_what_became_of_others(self->answer));
}

/* ---- The evidence ---- */

static const char *say_verdict(PB(Verdict) verdict) {
  if (verdict == PB_(VERDICT__VERDICT_GOOD))
    return "passed";
  return verdict == PB_(VERDICT__VERDICT_BAD) ? "failed" : "could not be judged";
}

static void add_experiment(const story_teller *self, const PB(Cause__Evidence) *next) {
  ADD(evidence, "%s%s: the %s %s%s.", next->trial ? SAY("Trial %u, ", next->trial) : "",
      QUOTE(next->change), result_subject(self->answer->session), say_verdict(next->verdict),
      next->seen.len ? SAY(", and the checks saw %s", QUOTE(next->seen)) : "");
}

static int compare_trials(const void *a, const void *b) {
  uint32_t left = (*(const PB(Cause__Evidence) *const *)a)->trial;
  uint32_t right = (*(const PB(Cause__Evidence) *const *)b)->trial;
  return (left > right) - (left < right);
}

/* A brief story has all that the cause rests on, and the earliest of the rest as room allows. Where
 * the compiler is blamed, those are the ones that clear the program. */
static void add_evidence(const story_teller *self) {
  const PB(Cause) *cause = self->cause;
  size_t decisive = 0;
  for (size_t i = 0; i < cause->n_evidence; i++)
    decisive += cause->evidence[i]->decisive;
  size_t room = cause->n_evidence;
  if (self->is_brief)
    room =
        answer_clears_compiler(self->answer) ? 0 : BRIEF_EVIDENCE - MIN(decisive, BRIEF_EVIDENCE);
  g_autoptr(GPtrArray) told = g_ptr_array_new();
  for (size_t i = 0, others = 0; i < cause->n_evidence; i++)
    if (cause->evidence[i]->decisive || others++ < room)
      g_ptr_array_add(told, cause->evidence[i]);
  g_ptr_array_sort(told, compare_trials);
  for (guint i = 0; i < told->len; i++)
    add_experiment(self, told->pdata[i]);
}

static void add_suspects(const story_teller *self) {
  self->story->suspects_heading =
      self->cause->step ? "Other suspects, the likeliest first" : "Suspects, the likeliest first";
  for (size_t i = 0; i < self->cause->n_suspects; i++)
    ADD(suspects, "%s", name_step(self, self->cause->suspects[i]));
}

static void add_harmless(const story_teller *self) {
  self->story->harmless_heading = answer_is_shown(self->answer)
                                      ? "Undefined behaviour that the failure does not need"
                                      : "Undefined behaviour that the failure was not seen to need";
  size_t told = count_told(self, self->cause->n_harmless);
  for (size_t i = 0; i < told; i++) {
    const PB(Sighting) *seen = self->cause->harmless[i];
    ADD(harmless, "%s: %s", locate_sighting(self, seen),
        cause_terms_of_promise(seen->promise)->breach);
  }
  if (told < self->cause->n_harmless)
    ADD(harmless, "And %zu more, which %s lists", self->cause->n_harmless - told, CODE("--json"));
}

cause_story cause_story_tell(const session_answer *answer, source_finder *sources,
                             story_length length) {
  cause_story story = {.explanation = g_ptr_array_new(),
                       .excerpts = g_array_new(FALSE, FALSE, sizeof(story_excerpt)),
                       .evidence = g_ptr_array_new(),
                       .suspects = g_ptr_array_new(),
                       .harmless = g_ptr_array_new(),
                       .texts = g_ptr_array_new_with_free_func(g_free)};
  const story_teller *self =
      &(story_teller){&story, answer, answer->cause, sources, length == STORY_BRIEF};
  explain(self);
  add_excerpts(self);
  story.cure = describe_cure(self);
  add_evidence(self);
  add_suspects(self);
  add_harmless(self);
  return story;
}

void cause_story_clear(cause_story *self) {
  GPtrArray **lists[] = {&self->explanation, &self->evidence, &self->suspects, &self->harmless,
                         &self->texts};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    g_clear_pointer(lists[i], g_ptr_array_unref);
  g_clear_pointer(&self->excerpts, g_array_unref);
}
