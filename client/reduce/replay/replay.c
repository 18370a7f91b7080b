#include "client/reduce/replay/replay.h"

#include "client/reduce/replay/declarations.h"
#include "client/reduce/replay/extents.h"
#include "client/reduce/replay/program.h"

/* Each shorter input is so many times as long as the one before. */
enum { SHORTEST_INPUT = 2, INPUT_GROWTH = 4 };

typedef struct replay_offers {
  const call_scene *scene;
  GHashTable *reserved;
  /* A set of the candidates so far. */
  GHashTable *offered;
  const char *origin;
  candidate_fn *take;
  void *data;
} replay_offers;

static bool offer(const replay_offers *self, const object_set *objects, program_manner manner) {
  if (!subject_may_go_on(self->scene->source->subject))
    return false;
  char *candidate = program_write(self->scene, objects, self->reserved, manner);
  return g_hash_table_add(self->offered, candidate) &&
         self->take(candidate, self->origin, self->data);
}

static bool offer_each(const replay_offers *self, const object_set *objects,
                       const program_manner *manners, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (offer(self, objects, manners[i]))
      return true;
  return false;
}

static bool offer_shorter(const replay_offers *self, const object_set *objects) {
  uint64_t longest = cut_longest(self->scene, objects);
  for (uint64_t limit = SHORTEST_INPUT; limit * 2 <= longest; limit *= INPUT_GROWTH)
    if (offer(self, objects, (program_manner){CALL_PLAINLY, OBSERVE_WRITTEN, .limit = limit}) ||
        offer(self, objects, (program_manner){CALL_BY_POINTER, OBSERVE_WRITTEN, .limit = limit}))
      return true;
  return false;
}

static bool offer_typed(const replay_offers *self) {
  static const program_manner manners[] = {
      {.style = CALL_PLAINLY, .reach = OBSERVE_WRONG},
      {.style = CALL_BY_POINTER, .reach = OBSERVE_WRONG},
      {.style = CALL_WITH_VARIABLES, .reach = OBSERVE_WRITTEN},
      {.style = CALL_WITH_CONSTANTS, .reach = OBSERVE_WRITTEN},
      {.style = CALL_BY_POINTER, .reach = OBSERVE_POINTED},
      {.style = CALL_BY_POINTER, .reach = OBSERVE_WRITTEN, .keeps_all = true},
      {.style = CALL_WITH_VARIABLES, .reach = OBSERVE_WRONG, .keeps_all = true},
  };
  g_autoptr(object_set) objects = extents_find(self->scene, EXTENTS_TYPED);
  return offer_shorter(self, objects) || offer_each(self, objects, manners, G_N_ELEMENTS(manners));
}

static bool offer_words(const replay_offers *self) {
  static const program_manner manners[] = {
      {.style = CALL_BY_POINTER, .reach = OBSERVE_WRONG},
      {.style = CALL_BY_POINTER, .reach = OBSERVE_WRITTEN, .keeps_all = true},
  };
  g_autoptr(object_set) objects = extents_find(self->scene, EXTENTS_WORDS);
  return offer_each(self, objects, manners, G_N_ELEMENTS(manners));
}

bool replay_offer(const parsed_source *source, const recorded_call *call, candidate_fn *take,
                  void *data) {
  g_autoptr(call_scene) scene = scene_new(source, call);
  g_autoptr(GHashTable) reserved = writer_reserved_names(source);
  g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *name = declaration_full_name(call->root);
  g_autofree char *origin = g_strconcat("a call of ", name, NULL);
  const replay_offers self = {scene, reserved, offered, origin, take, data};
  return offer_typed(&self) || offer_words(&self);
}
