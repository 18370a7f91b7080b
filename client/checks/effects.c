/* The check of a function's recorded effects. Each thread has a stack of the running functions that
 * have any. */
#include "client/checks/checks.h"
#include "client/checks/log.h"

/* An access is compared with only the innermost calls, or deep recursion would take square time. */
enum { MOST_CALLS = 1024, COMPARED_CALLS = 16, MOST_RANGES = 16, CONSTANT_PAGES = 64 };

typedef struct effects_range {
  uintptr_t start;
  uintptr_t end;
  int access;
} effects_range;

typedef struct effects_call {
  const uintptr_t *frame;
  /* The saved frame pointer and return address, which change once the frame is another call's. */
  uintptr_t links[2];
  int forbidden;
  const char *site;
  const char *detail;
  size_t range_count;
  effects_range allowed[MOST_RANGES];
} effects_call;

typedef struct effects_stack {
  size_t depth;
  uintptr_t constant_pages[CONSTANT_PAGES];
  effects_call calls[MOST_CALLS];
} effects_stack;

static PER_THREAD void *thread_stack;

/* Both may return NULL. */
static effects_stack *stack_if_made(void) { return system_is_ready ? thread_stack : NULL; }

static effects_stack *make_stack(void) {
  return system_is_ready ? system_thread_memory(&thread_stack, sizeof(effects_stack)) : NULL;
}

static void leave_frames_to(effects_stack *stack, uintptr_t frame) {
  while (stack->depth && (uintptr_t)stack->calls[stack->depth - 1].frame <= frame)
    stack->depth--;
}

EXPORTED void bisect_check_effects_enter(const void *frame, int forbidden, const char *site,
                                         const char *detail) {
  effects_stack *stack = make_stack();
  if (!stack)
    return;
  leave_frames_to(stack, (uintptr_t)frame);
  if (stack->depth == MOST_CALLS)
    return;
  /* The entry is claimed before it is filled in, in case a signal handler enters a function too. */
  effects_call *call = &stack->calls[stack->depth];
  call->forbidden = 0;
  call->frame = frame;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  stack->depth++;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  call->frame = frame;
  call->links[0] = call->frame[0];
  call->links[1] = call->frame[1];
  call->site = site;
  call->detail = detail;
  call->range_count = 0;
  call->forbidden = forbidden;
}

EXPORTED void bisect_check_effects_allow(const void *start, size_t size, int access) {
  effects_stack *stack = stack_if_made();
  if (!stack || !stack->depth)
    return;
  effects_call *call = &stack->calls[stack->depth - 1];
  uintptr_t end = size > UINTPTR_MAX - (uintptr_t)start ? UINTPTR_MAX : (uintptr_t)start + size;
  if (call->range_count == MOST_RANGES)
    call->forbidden &= ~access;
  else
    call->allowed[call->range_count++] = (effects_range){(uintptr_t)start, end, access};
}

EXPORTED void bisect_check_effects_leave(const void *frame) {
  effects_stack *stack = stack_if_made();
  if (stack)
    leave_frames_to(stack, (uintptr_t)frame);
}

/* Returns the parts of the access that the call may not make. */
static int forbidden_part(const effects_call *call, uintptr_t start, size_t size, int access) {
  access &= call->forbidden;
  for (size_t i = 0; access && i < call->range_count; i++)
    if (start < call->allowed[i].end && start + size > call->allowed[i].start)
      access &= ~call->allowed[i].access;
  return access;
}

/* To read memory that cannot change is no effect. */
static bool is_constant(effects_stack *stack, const void *start) {
  uintptr_t page = (uintptr_t)start / PAGE_BYTES;
  uintptr_t *known = &stack->constant_pages[page % CONSTANT_PAGES];
  if (*known != page && !system_is_writable(start))
    *known = page;
  return *known == page;
}

/* Drops a call that longjmp or an exception has ended, and those inside it. */
static void drop_ended_calls(effects_stack *stack) {
  for (size_t i = 0; i < stack->depth; i++) {
    const effects_call *call = &stack->calls[i];
    if (call->frame[0] != call->links[0] || call->frame[1] != call->links[1])
      stack->depth = i;
  }
}

EXPORTED void bisect_check_effects_access(const void *start, size_t size, int access,
                                          const char *site) {
  effects_stack *stack = stack_if_made();
  if (!stack || !stack->depth || !size)
    return;
  uintptr_t address = (uintptr_t)start, stack_end = STACK_END();
  leave_frames_to(stack, stack_end);
  size_t outermost = stack->depth > COMPARED_CALLS ? stack->depth - COMPARED_CALLS : 0;
  for (size_t i = stack->depth; i-- > outermost;) {
    effects_call *call = &stack->calls[i];
    if (address >= stack_end && address < (uintptr_t)call->frame)
      return;
    int forbidden = forbidden_part(call, address, size, access);
    if (!forbidden)
      continue;
    if (forbidden == CHECK_READ && is_constant(stack, start))
      return;
    drop_ended_calls(stack);
    if (i >= stack->depth)
      continue;
    if (system_may_be_in_handler())
      return;
    /* One sighting a call is enough, and spares the system calls for the rest. */
    call->forbidden &= ~forbidden;
    log_sighting(&(log_line){.promise = LOG_EFFECTS,
                             .site = site,
                             .other = call->site,
                             .owner = call->site,
                             .detail = call->detail});
  }
}

EXPORTED void bisect_check_in_frame(const void *start, const void *top, int access,
                                    const char *site, const char *detail) {
  if ((uintptr_t)start >= STACK_END() && start < top)
    return;
  effects_stack *stack = make_stack();
  if (stack && (access == CHECK_WRITE || !is_constant(stack, start)))
    log_sighting(&(log_line){.promise = LOG_POINTS_TO, .site = site, .detail = detail});
}

EXPORTED uint64_t bisect_check_digest(const void *start, size_t size) {
  uint64_t hash = 0;
  for (size_t i = 0; i < size; i++)
    hash = hash_add(hash, ((const unsigned char *)start)[i]);
  return hash;
}
