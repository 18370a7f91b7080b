#include "client/ctl/result/answer.h"

#include "client/ctl/tree/link_source.h"

size_t answer_count(const PB(Conclusion) *conclusion) {
  return conclusion->n_culprits ?: MIN(conclusion->n_causes, 1);
}

session_answer answer_at(const PB(Session) *session, const PB(Conclusion) *conclusion,
                         const work_tree *tree, size_t index) {
  session_answer self = {.session = session,
                         .conclusion = conclusion,
                         .tree = tree,
                         .culprit =
                             index < conclusion->n_culprits ? conclusion->culprits[index] : NULL,
                         .cause = index < conclusion->n_causes ? conclusion->causes[index] : NULL};
  self.step =
      self.cause && self.cause->step ? answer_known_step(&self, self.cause->step) : self.culprit;
  return self;
}

bool answer_is_shown(const session_answer *self) {
  return self->cause && self->cause->certainty == PB_(CAUSE__CERTAINTY__CERTAINTY_SHOWN);
}

bool answer_clears_compiler(const session_answer *self) {
  return self->cause && (self->cause->blame == PB_(CAUSE__BLAME__BLAME_PROGRAM) ||
                         self->cause->blame == PB_(CAUSE__BLAME__BLAME_FLAG));
}

bool answer_is_difference(const session_answer *self) {
  return self->step && self->step->difference;
}

const PB(Culprit) *answer_known_step(const session_answer *self, const PB(Culprit) *step) {
  if (!self->culprit || !bytes_equal(self->culprit->pipeline->key, step->pipeline->key))
    return step;
  g_autoptr(GBytes) own = message_pack(self->culprit->step->id);
  g_autoptr(GBytes) other = message_pack(step->step->id);
  return g_bytes_equal(own, other) ? self->culprit : step;
}

const build_job *answer_compile(const session_answer *self) {
  if (!self->tree || !self->step)
    return NULL;
  const PB(Pipeline) *pipeline = self->step->pipeline;
  const build_job *own = jobs_find(self->tree->jobs, pipeline_job_key(pipeline));
  if (own && own->kind == TREE__RECORD__KIND__COMPILE)
    return own;
  return pipeline->stage == PB_(STAGE__STAGE_LINK) ? link_source_compile(self->tree, self->step)
                                                   : NULL;
}

bytes answer_pipeline_of(const session_answer *self, const PB(Place) *place) {
  for (size_t i = 0; i < self->cause->n_sightings; i++) {
    const PB(Sighting) *seen = self->cause->sightings[i];
    if (answer_same_place(seen->place, place) || answer_same_place(seen->other, place))
      return seen->pipeline;
  }
  return self->cause->step || answer_is_difference(self) ? self->step->pipeline->key : (bytes){0};
}

bool answer_same_place(const PB(Place) *a, const PB(Place) *b) {
  return a && b && a->line == b->line && bytes_equal(a->file, b->file);
}
