/* What one call has seen of memory, and so which of its reads are input. */
#include "client/reduce/record/runtime/recording.h"

/* A function may use this much below its stack pointer. */
enum { RED_ZONE_BYTES = 128 };

static uint64_t load_word(uintptr_t address) { return *(const volatile uint64_t *)address; }

/* Returns the latest of the call's own blocks that holds the address, or NULL. */
static const logged_block *block_at(const open_call *call, uintptr_t address) {
  for (unsigned i = call->head.block_count; i--;)
    if (address - call->blocks[i].address < call->blocks[i].size)
      return &call->blocks[i];
  return NULL;
}

/* Returns NULL if there is no room. */
static tracked_word *word_at(open_call *call, uintptr_t address) {
  uint16_t slot = (uint16_t)(hash_word(0, address) >> (64 - SLOT_BITS));
  for (;; slot++) {
    tracked_word *word = &call->words[call->slots[slot]];
    if (call->slots[slot] >= call->head.word_count || word->slot != slot)
      break;
    if (word->logged.address == address)
      return word;
  }
  if (call->head.word_count == MAX_WORDS) {
    call->loss = LOSS_TOO_LARGE;
    return NULL;
  }
  call->slots[slot] = call->head.word_count;
  tracked_word *word = &call->words[call->head.word_count++];
  uintptr_t lowest = (uintptr_t)__builtin_frame_address(0) - RED_ZONE_BYTES;
  *word = (tracked_word){.logged = {.address = address, .is_fresh = block_at(call, address)},
                         .is_local = address >= lowest && address < call->stack_end,
                         .slot = slot,
                         .epoch = call->head.outcall_count};
  return word;
}

static void shadow_add_change(open_call *call, logged_change change) {
  if (call->head.change_count == MAX_CHANGES)
    call->loss = LOSS_TOO_LARGE;
  else
    call->changes[call->head.change_count++] = change;
}

static void blame_latest_outcall(open_call *call, const tracked_word *word, uint64_t value,
                                 unsigned mask) {
  shadow_add_change(call, (logged_change){.address = word->logged.address,
                                          .value = value & mask_bits(mask),
                                          .outcall = call->head.outcall_count - 1U,
                                          .mask = (uint8_t)mask});
}

/* Finds the nearest pointer below a local that a recent outcall was given. Returns its distance. */
static uint64_t find_pointer_to(const open_call *call, uintptr_t address, logged_change *change) {
  enum { RECENT_OUTCALLS = 16 };
  uint64_t nearest = address - (uintptr_t)__builtin_frame_address(0);
  unsigned count = call->head.outcall_count;
  for (unsigned i = count; i-- && count - i <= RECENT_OUTCALLS;) {
    const logged_outcall *outcall = &call->outcalls[i];
    for (int r = 0; r < INTEGER_REGISTERS; r++) {
      bool may_point = outcall->compared[r] == WHOLE_WORD || outcall->symbol == NO_SYMBOL;
      if (may_point && address - outcall->arguments[r] < nearest) {
        nearest = address - outcall->arguments[r];
        change->outcall = i;
        change->through = (uint8_t)(r + 1);
      }
    }
  }
  return nearest;
}

/* Frames come and go unseen, so what is known of a local may be of an earlier one. That is why the
 * very place that an outcall was pointed to counts as changed, whatever it holds. */
static void read_local(open_call *call, tracked_word *word, unsigned mask) {
  uint64_t now = load_word(word->logged.address);
  unsigned unsure = mask & ~word->dirty;
  if (unsure && call->head.outcall_count) {
    logged_change change = {word->logged.address, now & mask_bits(mask), .mask = (uint8_t)mask};
    uint64_t distance = find_pointer_to(call, change.address + __builtin_ctz(mask), &change);
    bool is_new = unsure & (~word->known | mask_of_difference(now, word->logged.after));
    if (change.through && (is_new || (!distance && word->epoch <= change.outcall)))
      shadow_add_change(call, change);
  }
  word->logged.after = mask_merge(word->logged.after, now, mask);
  word->known |= mask;
  word->epoch = call->head.outcall_count;
}

static void take_input(tracked_word *word, uint64_t value, unsigned mask) {
  word->logged.before = mask_merge(word->logged.before, value, mask & ~word->logged.read);
  word->logged.read |= mask;
}

/* What the call has not written in a block of its own is from the block that it replaces, or from
 * an outcall, or is nothing. */
static void read_fresh(open_call *call, const tracked_word *word, uint64_t now, unsigned mask) {
  const logged_block *block = block_at(call, word->logged.address);
  if (block && call->block_epochs[block - call->blocks] != call->head.outcall_count)
    blame_latest_outcall(call, word, now, mask);
  uintptr_t address = word->logged.address;
  for (unsigned moves = 0; block && block->old_address && moves < MAX_BLOCKS; moves++) {
    address += block->old_address - block->address;
    block = block_at(call, address);
  }
  tracked_word *old = block ? NULL : word_at(call, address);
  if (old)
    take_input(old, now, mask & ~old->logged.written);
}

/* Compares what is known of a word with what it holds. */
static void refresh(open_call *call, tracked_word *word, uint64_t now) {
  unsigned settled = word->known & ~word->dirty;
  if ((now ^ word->logged.after) & mask_bits(settled)) {
    if (word->epoch == call->head.outcall_count)
      call->loss = LOSS_SHARED_MEMORY;
    else
      blame_latest_outcall(call, word, now, settled);
    word->logged.after = mask_merge(word->logged.after, now, settled);
  }
  word->epoch = call->head.outcall_count;
}

static void read_word(open_call *call, tracked_word *word, unsigned mask) {
  uint64_t now = load_word(word->logged.address);
  refresh(call, word, now);
  /* From here on, a change to what the call has written shows too. */
  word->logged.after = mask_merge(word->logged.after, now, mask & word->dirty);
  word->dirty &= ~mask;
  unsigned unknown = mask & ~word->known;
  if (!unknown)
    return;
  if (word->logged.is_fresh)
    read_fresh(call, word, now, unknown);
  else
    take_input(word, now, unknown);
  word->logged.after = mask_merge(word->logged.after, now, unknown);
  word->known |= unknown;
}

static void write_word(open_call *call, tracked_word *word, unsigned mask, access_kind kind) {
  if (!word->is_listed)
    call->dirty[call->dirty_count++] = (uint16_t)(word - call->words);
  word->is_listed = true;
  if (kind == ACCESS_WRITE_BLOCK)
    word->logged.copied |= mask & ~word->dirty;
  else
    word->logged.copied &= ~mask;
  word->dirty |= mask;
  word->known |= mask;
  word->logged.written |= mask;
  word->logged.compared |= mask;
}

static void shadow_access(open_call *call, uintptr_t address, uint64_t size, access_kind kind) {
  while (size && !call->loss) {
    unsigned offset = address % WORD_BYTES;
    unsigned count = size < WORD_BYTES - offset ? (unsigned)size : WORD_BYTES - offset;
    unsigned mask = ((1U << count) - 1) << offset;
    tracked_word *word = word_at(call, address - offset);
    if (!word || ++call->head.work == MAX_WORK)
      call->loss = LOSS_TOO_LARGE;
    else if (kind != ACCESS_READ)
      write_word(call, word, mask, kind);
    else if (word->is_local)
      read_local(call, word, mask);
    else
      read_word(call, word, mask);
    address += count;
    size -= count;
  }
}

static void shadow_settle(open_call *call) {
  for (; call->dirty_count; call->dirty_count--) {
    tracked_word *word = &call->words[call->dirty[call->dirty_count - 1]];
    uint64_t now = load_word(word->logged.address);
    word->logged.after = mask_merge(word->logged.after, now, word->dirty);
    word->dirty = 0;
    word->is_listed = false;
  }
}

static void forget_block(open_call *call, const logged_block *block) {
  for (unsigned i = 0; i < call->head.word_count; i++) {
    tracked_word *word = &call->words[i];
    if (word->logged.address - block->address < block->size) {
      word->known = word->logged.compared = 0;
      word->logged.is_fresh = true;
    }
  }
}

static void shadow_add_block(open_call *call, logged_block block) {
  if (call->head.block_count == MAX_BLOCKS) {
    call->loss = LOSS_TOO_LARGE;
    return;
  }
  bool has_moved = block.address != block.old_address;
  const logged_block *old = has_moved ? block_at(call, block.old_address) : NULL;
  if (old)
    forget_block(call, old);
  /* One that is resized in its place is as fresh as it was. */
  if (has_moved)
    forget_block(call, &block);
  else if (!block_at(call, block.address))
    block.size = 0;
  call->block_epochs[call->head.block_count] = call->head.outcall_count;
  call->blocks[call->head.block_count++] = block;
}
