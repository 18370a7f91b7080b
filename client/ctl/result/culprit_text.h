/* A culprit's facts in the words that every kind of output uses. */
#ifndef CLIENT_CTL_RESULT_CULPRIT_TEXT_H
#define CLIENT_CTL_RESULT_CULPRIT_TEXT_H

#include "client/ctl/tree/tree.h"

/* Such as "machine-function", or NULL if it is not known. */
const char *culprit_unit(PB(Unit) unit);
/* "wrong-code", "crash" or "hang". */
const char *culprit_kind(const PB(Culprit) *culprit);
/* Whether the compiler finishes the step, as it does not in a crash or a hang. */
bool culprit_is_wrong_code(const PB(Culprit) *culprit);
/* Whether it was searched by file, and so stands for all the optimization of that file. */
bool culprit_is_whole_file(const PB(Culprit) *culprit);
/* Whether it has a difference, which is between the links and not between two compiles. */
bool culprit_is_links(const PB(Culprit) *culprit);
/* The functions at fault in its difference, or NULL. */
const PB(Difference__Group) *culprit_group(const PB(Culprit) *culprit);
/* Whether it was found with other files held, and the whole build may fail for those too. */
bool culprit_needs_rest_held(const PB(Culprit) *culprit);
/* A pipeline's source, or else its key. */
bytes culprit_pipeline_name(const PB(Pipeline) *pipeline);
/* For a culprit that is not wrong code: "crashes" or "hangs". */
const char *culprit_failure_verb(const PB(Culprit) *culprit);

/* The rest return text for g_free. `tree` may be NULL. */

/* The source file that was compiled. It may be empty. */
char *culprit_source(const PB(Culprit) *culprit, const work_tree *tree);
/* The same, or else the pipeline's key. */
char *culprit_place(const PB(Culprit) *culprit, const work_tree *tree);
/* The file that defines the unit, such as a header. It may be empty, and is relative to the work
 * tree if that has the compile. */
char *culprit_file(const PB(Culprit) *culprit, const work_tree *tree);

/* A C++ or Rust symbol as its source spells it, and any other as it is. NULL if it is empty. */
char *culprit_demangle(bytes symbol);
/* Such as "SLPVectorizerPass on function measure". */
char *culprit_title(const PB(StepId) *id);
/* The same for a culprit, which may also be "the compile of a file" or the like. */
char *culprit_heading(const PB(Culprit) *culprit);
/* The same as prose, with its file, such as "SLPVectorizerPass on measure in src/measure.c". */
char *culprit_prose(const PB(Culprit) *culprit, const work_tree *tree);
/* The shell command with which the stock compiler runs the steps up to the culprit, or else skips
 * it. NULL unless the tree's journal has the compile, and the result may claim that. */
char *culprit_stock_command(const PB(Culprit) *culprit, const work_tree *tree);

#endif
