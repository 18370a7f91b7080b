/* A recorded call, made ready for questions about its memory. */
#ifndef CLIENT_REDUCE_REPLAY_SCENE_H
#define CLIENT_REDUCE_REPLAY_SCENE_H

#include "client/reduce/replay/clues.h"
#include "client/reduce/replay/image.h"

#define FIRST_PASSED_ADDRESS (UINT64_C(1) << 60)

/* An argument, or an outcall's result. It has an address of its own among the inputs, where no
 * process has memory, so that it is read like any other value. */
typedef struct passed_value {
  const char *name;
  shape *shape;
  uint64_t address;
} passed_value;

typedef struct scene_outcall {
  const recorded_outcall *recorded;
  /* A foreign callee is one that the source does not declare. It is the virtual function that it
   * overrides, or else the null cursor. Its type is invalid until a pointer to it is found. */
  bool is_foreign;
  CXCursor callee;
  CXType type;
  passed_value result;
  /* What it wrote through an argument into its caller's locals is at scene_output_address. */
  memory_image *changes;
} scene_outcall;

typedef struct call_scene {
  const parsed_source *source;
  const recorded_call *call;
  bool cplusplus;
  shape_table *shapes;
  code_clues clues;
  /* `touched` has all that was read, written or changed. */
  memory_image *inputs, *outputs, *touched;
  /* The class and the address of `this`, or NULL and 0. */
  shape *this_shape;
  uint64_t this_address;
  /* Of passed_value, without `this`. */
  GArray *arguments;
  /* Of scene_outcall. */
  GArray *outcalls;
  /* Of uint64_t, sorted: the values among the inputs that look like addresses. */
  GArray *addresses;
} call_scene;

call_scene *scene_new(const parsed_source *source, const recorded_call *call);
void scene_free(call_scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(call_scene, scene_free)

/* The first outcall of the foreign function at that address, or NULL. */
const scene_outcall *scene_foreign_outcall(const call_scene *self, uint64_t address);
/* Gives the outcalls of a foreign function their callee and type, unless they have them. */
void scene_learn_callee(const call_scene *self, uint64_t address, CXCursor callee, CXType type);
/* Where `changes` has what a parameter points to, or 0. At most SCENE_OUTPUT_SIZE bytes count. */
enum { SCENE_OUTPUT_SIZE = 1 << 24 };
uint64_t scene_output_address(const call_scene *self, const scene_outcall *outcall, int parameter);
bool scene_is_released(const call_scene *self, uint64_t address);

/* The variable that has the address, or the function that starts there, or NULL. */
const recorded_symbol *scene_symbol_at(const call_scene *self, uint64_t address);
/* Whether a value of no known type is better taken for an address than for a number. */
bool scene_is_pointer(const call_scene *self, uint64_t value);
/* Whether any value of `addresses` lies from `start` to `last`. */
bool scene_points_between(const call_scene *self, uint64_t start, uint64_t last);

/* How many touched bytes a value of this shape at this address explains, or -1 if the accesses or
 * the values speak against it. */
int64_t scene_fit(const call_scene *self, const shape *form, uint64_t address);
/* The member that best explains what the image has of a union, or NULL. */
const shape_member *scene_union_member(const call_scene *self, const memory_image *image,
                                       const shape *form, uint64_t address);

/* What a vector, a string or a view holds. A count that was not read is SCENE_UNKNOWN. */
#define SCENE_UNKNOWN UINT64_MAX
typedef struct held_elements {
  uint64_t address, count, capacity;
} held_elements;
held_elements scene_elements(const memory_image *image, const shape *form, uint64_t address);

#endif
