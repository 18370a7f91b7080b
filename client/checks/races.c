/* The check for data races. An *actor* is a thread, or the signal handlers that run on it. A
 * *stretch* is a time in which an actor runs only checked code, and nothing that may synchronize.
 * An optimizer may move a plain access anywhere in its stretch.
 *
 * A store is ordered before another actor's access only if its own stretch has ended, and the
 * access's stretch has begun since. Otherwise the two race, whatever locks the program has.
 *
 * Example: one thread runs `while (!stop) work++;`, which is one stretch. Another sets `stop`. The
 * next load finds a store that is younger than its own stretch. */
#include "client/checks/checks.h"

#include <errno.h>

#include "client/checks/log.h"
#include "client/checks/origin.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)

/* ---- Actors ---- */

typedef struct race_actor {
  /* When its stretch began, or 0 if that is over. */
  uint64_t since;
  /* What it is calling, or 0. The stretch goes on only if that turns out to be checked code. */
  uint64_t callee;
} race_actor;

typedef struct race_thread {
  race_actor own;
  race_actor handler;
  /* The rest is for a handler that is running. Without one, `handler_frame` is 0. */
  uintptr_t handler_frame;
  uint64_t handler_began;
  uint64_t interrupted_callee;
} race_thread;

/* How a function was entered. */
enum { BY_CHECKED_CODE, BY_OTHER_CODE, BY_SIGNAL };

/* Counts the stretches that have begun. */
static uint64_t now;

/* Other threads look at it, and may do so after this one has ended. */
static race_thread *this_thread(void) {
  static PER_THREAD void *memory;
  if (!system_is_ready)
    return NULL;
  return memory ?: system_thread_memory(&memory, sizeof(race_thread));
}

static race_actor *actor_of(race_thread *thread) {
  return thread->handler_frame ? &thread->handler : &thread->own;
}

static bool is_in_stretch(const race_actor *actor) {
  return !LOAD(actor->callee) && LOAD(actor->since);
}

static void begin_stretch(race_actor *actor) {
  STORE(actor->since, __atomic_add_fetch(&now, 1, __ATOMIC_SEQ_CST));
  STORE(actor->callee, 0);
}

static void end_stretch(race_actor *actor) {
  STORE(actor->since, 0);
  STORE(actor->callee, CHECK_CALLEE_OUTSIDE);
}

EXPORTED void bisect_check_race_call(uint64_t callee) {
  race_thread *thread = this_thread();
  if (!thread)
    return;
  race_actor *actor = actor_of(thread);
  if (actor->callee)
    STORE(actor->since, 0);
  STORE(actor->callee, callee);
  /* A handler may synchronize for its thread, or leave by longjmp. */
  if (thread->handler_frame)
    STORE(thread->own.callee, CHECK_CALLEE_OUTSIDE);
}

/* Nothing but a signal enters a function in the middle of a stretch. At other times the system is
 * asked, which is too slow for each call through a pointer. */
static bool is_signal(const race_actor *interrupted, int signal) {
  if (signal != CHECK_SIGNAL_UNNAMED && (signal < 1 || signal > LAST_SIGNAL))
    return false;
  return is_in_stretch(interrupted) ||
         (signal > 0 && interrupted->callee != CHECK_CALLEE_POINTER && system_may_handle(signal));
}

EXPORTED int bisect_check_race_enter(uint64_t function, int signal) {
  race_thread *thread = this_thread();
  if (!thread)
    return BY_CHECKED_CODE;
  race_actor *actor = actor_of(thread);
  if (actor->callee == function) {
    STORE(actor->callee, 0);
    if (thread->handler_frame && actor->since == thread->handler_began)
      STORE(thread->own.callee, thread->interrupted_callee);
    return BY_CHECKED_CODE;
  }
  if (!thread->handler_frame && is_signal(actor, signal)) {
    thread->interrupted_callee = actor->callee;
    begin_stretch(&thread->handler);
    thread->handler_began = thread->handler.since;
    thread->handler_frame = STACK_END();
    return BY_SIGNAL;
  }
  end_stretch(actor);
  return BY_OTHER_CODE;
}

EXPORTED void bisect_check_race_leave(int entered) {
  if (entered == BY_CHECKED_CODE)
    return;
  race_thread *thread = this_thread();
  end_stretch(actor_of(thread));
  if (entered == BY_SIGNAL && thread->handler_frame) {
    STORE(thread->own.callee, thread->interrupted_callee);
    thread->handler_frame = 0;
  }
}

/* The system's frame for a signal lies between a handler and its thread's code, and is larger than
 * the frames of the checks differ. */
static void notice_longjmp(race_thread *thread, uintptr_t stack_end) {
  enum { LEAST_SIGNAL_FRAME = 512 };
  if (thread->handler_frame && stack_end > thread->handler_frame + LEAST_SIGNAL_FRAME) {
    end_stretch(&thread->handler);
    thread->handler_frame = 0;
  }
}

/* A handler's frames, and the system's above them, lie where its thread's have been. */
static bool is_private_to_handler(const race_thread *thread, uintptr_t address,
                                  uintptr_t stack_end) {
  enum { FRAME_BYTES = 64 << 10 };
  return address == (uintptr_t)&errno ||
         (address >= stack_end && address < thread->handler_frame + FRAME_BYTES);
}

/* ---- Stores ---- */

/* The last store that began at an address. A store to another may take its slot. */
typedef struct race_store {
  const race_actor *actor;
  /* It is 0 if the store may not have been made. */
  uint64_t time;
  uint32_t origin;
  uint32_t access;
  /* Slots take no lock. This tells one that is torn, or is another address's. */
  uint64_t seal;
} race_store;

static volatile race_store *slot_of(uintptr_t address) {
  enum { BITS = 18, NEAR_BITS = 8 };
  static void *slots;
  if (!slots && !system_map_once(&slots, sizeof(race_store) << BITS))
    return NULL;
  /* Words that are near one another get slots that are, which is kinder to the cache. */
  uint64_t first = hash_add(address % 4, address >> NEAR_BITS << 2) >> (64 - BITS);
  return (race_store *)slots + (first + address % (1 << NEAR_BITS) / 4) % (1 << BITS);
}

static uint64_t seal_of(const race_store *store, uintptr_t address) {
  uint64_t hash = hash_add(hash_add(0, address), (uintptr_t)store->actor);
  return hash_add(hash_add(hash, store->time), (uint64_t)store->origin << 32 | store->access);
}

/* ---- Sightings ---- */

/* One sighting for each pipeline is enough, and more would crowd out others. */
static void note_sharing(const char *site, const char *other) {
  static uint64_t noted[1 << 12];
  static PER_THREAD const char *last_site;
  if (!site || site == last_site)
    return;
  last_site = site;
  uint64_t pipeline = 1;
  for (const char *at = site; *at && *at != '\t'; at++)
    pipeline = hash_add(pipeline, (unsigned char)*at);
  uint64_t *slot = &noted[pipeline >> (64 - 12)];
  if (LOAD(*slot) == pipeline)
    return;
  STORE(*slot, pipeline);
  log_sighting(&(log_line){.promise = LOG_NO_RACE,
                           .flags = CHECK_FLAG_UNCHECKED,
                           .site = site,
                           .other = other,
                           .detail = "memory is shared with another thread or a signal handler"});
}

static bool is_unordered(const race_store *store, const race_actor *actor) {
  if (store->time >= actor->since)
    return true;
  uint64_t since = LOAD(store->actor->callee) ? 0 : LOAD(store->actor->since);
  return since && since <= store->time;
}

static __attribute__((noinline)) void examine(const race_thread *thread, const race_actor *actor,
                                              const race_store *store, int access,
                                              const char *site) {
  const char *other = origin_of(store->origin)->site;
  if (!(access & CHECK_VOLATILE))
    note_sharing(site, other);
  if (!(store->access & CHECK_VOLATILE))
    note_sharing(other, site);
  if (access & store->access & CHECK_VOLATILE || access & CHECK_ATOMIC ||
      !is_unordered(store, actor))
    return;
  const char *words[] = {access & CHECK_WRITE ? "written" : "read",
                         store->actor == &thread->handler ? "a signal handler"
                         : store->actor == &thread->own   ? "the interrupted code"
                                                          : "another thread"};
  log_sighting(&(log_line){.promise = LOG_NO_RACE,
                           .site = site,
                           .other = other,
                           .detail = "memory is %s while %s writes it, with no synchronization",
                           .strings = words});
}

EXPORTED void bisect_check_race_access(const void *start, int access, const char *site) {
  uintptr_t address = (uintptr_t)start;
  race_thread *thread = this_thread();
  volatile race_store *slot = slot_of(address);
  if (!thread || !slot)
    return;
  notice_longjmp(thread, STACK_END());
  if (thread->handler_frame && is_private_to_handler(thread, address, STACK_END()))
    return;
  race_actor *actor = actor_of(thread);
  if (!is_in_stretch(actor))
    begin_stretch(actor);

  if (slot->actor && slot->actor != actor) {
    race_store last = *slot;
    if (last.actor != actor && last.seal == seal_of(&last, address))
      examine(thread, actor, &last, access, site);
  }
  if (access & CHECK_WRITE) {
    race_store store = {actor, access & CHECK_PERHAPS ? 0 : LOAD(now), origin_number(site, NULL),
                        (uint32_t)access, 0};
    store.seal = seal_of(&store, address);
    *slot = store;
  }
}
