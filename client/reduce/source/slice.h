/* Cuts a source down to what some of its declarations need. */
#ifndef CLIENT_REDUCE_SOURCE_SLICE_H
#define CLIENT_REDUCE_SOURCE_SLICE_H

#include "client/reduce/source/source.h"

typedef struct slice_request {
  /* Of CXCursor: the functions, variables and types that must stay. */
  const GArray *needed;
  /* Optional. A function for which this returns false is known never to run. It keeps only a
   * body that traps, and so needs nothing more. */
  bool (*may_run)(CXCursor function, void *data);
  /* Optional. Likewise for a variable whose initializer is not needed, and is dropped. */
  bool (*needs_initializer)(CXCursor variable, void *data);
  void *data;
  /* Private members become public, so that code at the end can reach them. */
  bool opens_classes;
  /* A `main` that stays gets this name, unless it is NULL. */
  const char *name_for_main;
  /* A static function or variable that the rest of the source uses too is marked as used, so that
   * the compiler concludes no more about it than it did there. */
  bool marks_shared;
  /* It will be linked with the project's other files, and so must define no more than it did. */
  bool stays_in_project;
  /* Optional. Of text_edit: changes to the source's text. What they replace needs nothing. */
  const GArray *edits;
} slice_request;

typedef struct source_slice {
  /* In the source's order, with only the system headers that it needs. */
  char *text;
  /* Of CXCursor: the functions and variables that it uses, and that neither it nor a system header
   * accounts for. */
  GArray *undefined;
  /* Of CXCursor: the variables that it defines outside functions and classes. */
  GArray *variables;
} source_slice;

source_slice slice_make(const parsed_source *source, const slice_request *request);
void slice_clear(source_slice *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_slice, slice_clear)

#endif
