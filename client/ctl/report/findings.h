/* All that a bundle has found out about one answer. A part that could not be made is zeroed. */
#ifndef CLIENT_CTL_REPORT_FINDINGS_H
#define CLIENT_CTL_REPORT_FINDINGS_H

#include "client/ctl/diagnose/standalone_link.h"
#include "client/ctl/diagnose/workaround.h"
#include "client/ctl/report/difference_files.h"
#include "client/ctl/report/reproducer.h"
#include "client/ctl/report/tracker_facts.h"
#include "client/ctl/result/cause_story.h"

typedef struct bundle_findings {
  bundle_draft *draft;
  session_answer answer;
  /* The session's log. */
  const GPtrArray *trials;

  /* If the answer has a cause. */
  cause_story story;
  /* The compile of the answer's step, if `has_compile`. At link time the step is not in it. */
  standalone_compile compile;
  bool has_compile;
  /* The step of the dump and the replay: the answer's, or the culprit if that one has no number. */
  const PB(Culprit) *dumped;
  step_dump step;
  /* Where that step is not the culprit and changes no code: the culprit, which acts on it. */
  step_dump exposure;
  pass_replay replayed;
  /* It is searched for only if the story has no cure. */
  workaround cure;
  reproducer scripts;
  /* For a step in a link. */
  standalone_link link;
  tracker_facts tracker;
  /* What `reduce` has made of this answer, or NULL. */
  reduction *reduced;
  /* Of compiler_try, if that is a program which stands alone. Its reproduce.sh is then the
   * bundle's. Otherwise NULL. */
  GArray *tries;
  /* For a culprit with a difference. */
  difference_files compared;
} bundle_findings;

/* Fills in all but the first three members, and puts the files into the draft. */
void findings_gather(bundle_findings *self);
/* Returns the blamed compile, or else one of those in the link of its script, or else NULL. */
const standalone_compile *findings_any_compile(const bundle_findings *self);
void findings_clear(bundle_findings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bundle_findings, findings_clear)

#endif
