/* What the system's libraries, which have no probes, read and write. */
#include "client/reduce/record/runtime/recording.h"

/* As libstdc++ lays them out. */
typedef struct tree_links {
  int color;
  const struct tree_links *parent, *children[2];
} tree_links;

typedef struct list_links {
  const struct list_links *next, *previous;
} list_links;

/* No balanced tree is deeper. */
enum { MAX_TREE_DEPTH = 128 };

/* Returns how many bytes there are up to and with the first `last`, but at most `limit`. */
static uint64_t span_to(uint64_t start, char last, uint64_t limit) {
  uint64_t size = 0;
  while (size < limit && ((const volatile char *)start)[size++] != last)
    continue;
  return size;
}

static uint64_t read_string(open_call *call, uint64_t start, uint64_t limit) {
  uint64_t size = span_to(start, '\0', limit);
  shadow_access(call, start, size, ACCESS_READ);
  return size;
}

static void use_block(open_call *call, const void *start, uint64_t size, bool may_write) {
  shadow_access(call, (uintptr_t)start, size, ACCESS_READ);
  if (may_write)
    shadow_access(call, (uintptr_t)start, size, ACCESS_WRITE_BLOCK);
}

static void use_subtree(open_call *call, const tree_links *node, unsigned depth, bool may_write) {
  if (!node)
    return;
  use_block(call, node, sizeof *node, may_write);
  for (int side = 0; depth && side < 2; side++)
    use_subtree(call, node->children[side], depth - 1, may_write);
}

/* Returns the node's nearest neighbour below it on that side, or the node. */
static const tree_links *descend(open_call *call, const tree_links *node, int side) {
  const tree_links *next = node->children[side];
  for (int depth = 0; next && depth < MAX_TREE_DEPTH; depth++, next = next->children[!side]) {
    node = next;
    use_subtree(call, node, 0, false);
  }
  return node;
}

/* The root and the header are each other's parents. Rebalancing stays close to the way up. */
static void ascend(open_call *call, const tree_links *node, bool rebalances) {
  enum { ROTATION_DEPTH = 4 };
  for (int depth = 0; node && depth < MAX_TREE_DEPTH; depth++, node = node->parent) {
    use_subtree(call, node, rebalances ? ROTATION_DEPTH : 1, rebalances);
    if (node->parent && node->parent->parent == node) {
      use_subtree(call, node->parent, 1, rebalances);
      return;
    }
  }
}

static void apply_to_container(open_call *call, library_effect effect, const uint64_t *arguments) {
  const tree_links *node = (const tree_links *)arguments[0];
  const list_links *link = (const list_links *)arguments[effect == EFFECT_LIST_HOOK];
  if (effect == EFFECT_TREE_INSERT) {
    shadow_access(call, arguments[1], sizeof *node, ACCESS_WRITE_BLOCK);
    ascend(call, (const tree_links *)arguments[2], true);
  } else if (effect == EFFECT_TREE_STEP || effect == EFFECT_TREE_ERASE) {
    descend(call, node, 0);
    const tree_links *successor = descend(call, node, 1);
    ascend(call, effect == EFFECT_TREE_ERASE ? successor : node, effect == EFFECT_TREE_ERASE);
  } else {
    use_block(call, link, sizeof *link, true);
    use_block(call, link->previous, sizeof *link, true);
    use_block(call, link->next, sizeof *link, true);
    shadow_access(call, arguments[0], sizeof *link, ACCESS_WRITE);
  }
}

static void effects_apply(open_call *call, library_effect effect, const uint64_t *arguments) {
  enum { REHASH_POLICY_BYTES = 16 };
  uint64_t first = arguments[0], second = arguments[1], count = arguments[2];
  switch (effect) {
  case EFFECT_COPY:
    shadow_access(call, second, count, ACCESS_READ);
    shadow_access(call, first, count, ACCESS_WRITE_BLOCK);
    break;
  case EFFECT_FILL:
    shadow_access(call, first, count, ACCESS_WRITE);
    break;
  case EFFECT_COMPARE:
    shadow_access(call, first, count, ACCESS_READ);
    shadow_access(call, second, count, ACCESS_READ);
    break;
  case EFFECT_FIND_BYTE:
    shadow_access(call, first, span_to(first, (char)second, count), ACCESS_READ);
    break;
  case EFFECT_READ_BLOCK:
    shadow_access(call, first, second, ACCESS_READ);
    break;
  case EFFECT_READ_STRING:
  case EFFECT_READ_STRING_PART:
    read_string(call, first, effect == EFFECT_READ_STRING ? UINT64_MAX : second);
    break;
  case EFFECT_READ_STRINGS:
  case EFFECT_READ_STRING_PARTS:
    read_string(call, first, effect == EFFECT_READ_STRINGS ? UINT64_MAX : count);
    read_string(call, second, effect == EFFECT_READ_STRINGS ? UINT64_MAX : count);
    break;
  case EFFECT_APPEND_STRING:
    first += read_string(call, first, UINT64_MAX) - 1;
    __attribute__((fallthrough));
  case EFFECT_COPY_STRING:
    shadow_access(call, first, read_string(call, second, UINT64_MAX), ACCESS_WRITE);
    break;
  case EFFECT_COPY_STRING_PART:
    read_string(call, second, count);
    shadow_access(call, first, count, ACCESS_WRITE);
    break;
  case EFFECT_PARSE_NUMBER:
    read_string(call, first, UINT64_MAX);
    shadow_access(call, second, second ? sizeof(char *) : 0, ACCESS_WRITE);
    break;
  case EFFECT_SET_INT:
  case EFFECT_SET_DOUBLE:
    shadow_access(call, first, effect == EFFECT_SET_INT ? sizeof(int) : sizeof(double),
                  ACCESS_WRITE);
    break;
  case EFFECT_TREE_STEP:
  case EFFECT_TREE_INSERT:
  case EFFECT_TREE_ERASE:
  case EFFECT_LIST_HOOK:
  case EFFECT_LIST_UNHOOK:
    apply_to_container(call, effect, arguments);
    break;
  case EFFECT_REHASH_POLICY:
    use_block(call, (const void *)first, REHASH_POLICY_BYTES, true);
    break;
  case EFFECT_ALLOCATE:
  case EFFECT_ALLOCATE_ZEROED:
  case EFFECT_REALLOCATE:
  case EFFECT_RELEASE:
    shadow_settle(call);
    break;
  case EFFECT_UNKNOWN:
  case EFFECT_NONE:
    break;
  }
}
