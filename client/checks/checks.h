/* The run-time checks of a diagnosis. Adapters put calls of these functions into the user's code,
 * and the wrapper links them in. A check that fires appends a sighting to a log and lets the
 * program go on. No check changes errno, and all may be called from any thread.
 *
 * A `site` is a constant string "PIPELINE\tSYMBOL\tFILE\tLINE", with any tab, line end or backslash
 * in a field escaped as in C. A line of the log is "PROMISE\tFLAGS\tSITE\tOTHER\tDETAIL", where
 * PROMISE is a value of the protocol's enum, and OTHER is a site or else four empty fields. Each
 * process logs a promise once for each pair of sites. */
#ifndef CLIENT_CHECKS_CHECKS_H
#define CLIENT_CHECKS_CHECKS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The protocol's Sighting.unchecked and Sighting.writes. */
enum { CHECK_FLAG_UNCHECKED = 1, CHECK_FLAG_WRITES = 2 };
enum { CHECK_READ = 1, CHECK_WRITE = 2 };

/* Logs a sighting if `fires`. `detail` is a constant string. */
void bisect_check(int fires, int promise, int flags, const char *site, const char *detail);
/* The same, where `detail` has up to two "%d" or "%u", which stand for the values. */
void bisect_check_values(int fires, int promise, const char *site, const char *detail,
                         uint64_t first, uint64_t second);

/* ---- The program's use of memory ----
 *
 * A `type` is the path from the outermost struct of an access to its scalar, such as
 * "packet@8>header@0>int". Two types may alias if one ends with the other. NULL aliases all. */

/* A type may end with this. It then aliases all that do not, as the two languages name one type in
 * different ways. */
#define CHECK_CXX_TYPE_ENDING " in C++"

/* Comes before the load. It checks the type, and that a local is alive. With `needs_value` it also
 * checks that a local has been written, and that longjmp has not made its value indeterminate. */
void bisect_check_load(const void *start, size_t size, const char *type, int needs_value,
                       const char *site);
/* Comes after the store. */
void bisect_check_store(const void *start, size_t size, const char *type, const char *site);
/* Comes after a copy or a fill, for which `from` is NULL. A copy has no type, and that of an
 * unwritten byte is unwritten. */
void bisect_check_copy(const void *to, const void *from, size_t size, const char *site);
/* The memory has just been allocated, and so has no type. */
void bisect_check_allocated(const void *start, size_t size);
/* Comes before a call that may write the memory without checks. It loses its type. */
void bisect_check_overwritten(const void *start, size_t size);
/* Comes before a call to which a pointer is passed, and checks that it is to no dead local. */
void bisect_check_passed(const void *pointer, const char *site);

/* A local's life begins, and it is filled with a pattern. A byte that no longer has the pattern was
 * written by code without checks. `site` is its declaration, which becomes Sighting.other. */
void bisect_check_local_begins(void *start, size_t size, const char *site);
/* The same for an object whose constructor begins, unless it may be static and so have a value. */
void bisect_check_constructed(void *start, size_t size, const char *site);
/* Makes an object as a static one is before its constructor runs, so that it keeps its zeros. */
void bisect_check_value_initialized(void *start, size_t size);
void bisect_check_local_ends(const void *start, size_t size, const char *site);
/* Its function returns, so code without checks may use the memory. */
void bisect_check_local_freed(const void *start, size_t size);

/* Comes after each return from setjmp, once for each local that is not volatile. `saved` is `size`
 * bytes of the caller's, for this local and this call of setjmp. */
void bisect_check_setjmp(int result, const void *local, void *saved, size_t size, const char *site);

/* Types alone, for where only some of the code has checks. A load is compared only with this
 * thread's stores since it last forgot them, which it must whenever it may have missed one. */
void bisect_check_types_load(const void *start, size_t size, const char *type, const char *site);
void bisect_check_types_store(const void *start, size_t size, const char *type, const char *site);
void bisect_check_types_forget(void);
/* On each side of a call of `function`, and of its return. An arrival that does not match the last
 * departure has come from code without checks, and forgets. */
enum { CHECK_CALL, CHECK_RETURN };
void bisect_check_types_depart(const void *function, int way);
void bisect_check_types_arrive(const void *function, int way);

/* A run of a function with restrict pointers. `base` numbers the one that an access is based on,
 * from 1, and is 0 if it is known to be based on none. Accesses of unknown base are left out. */
void *bisect_check_restrict_enter(void);
void bisect_check_restrict_access(void *run, int base, const void *start, size_t size, int access,
                                  const char *site);

/* Around inline assembly, for a pointer that it is given without a clobber of memory. It fires if
 * the memory there has changed. */
enum { CHECK_ASM_BYTES = 64 };
void bisect_check_asm_before(const void *pointer, unsigned char saved[CHECK_ASM_BYTES]);
void bisect_check_asm_after(const void *pointer, const unsigned char saved[CHECK_ASM_BYTES],
                            const char *site);

/* ---- Data races ----
 *
 * A function has all of these calls or none. It is known by a hash of its symbol. */

/* More bits of an access. An atomic one is volatile too, and a compare-and-swap writes perhaps. */
enum { CHECK_VOLATILE = 4, CHECK_ATOMIC = 8, CHECK_PERHAPS = 16 };
/* Comes before a store of a scalar or an atomic operation, and after a load. So a load that has a
 * store's value always finds that store. */
void bisect_check_race_access(const void *start, int access, const char *site);

/* The first also stands for an atomic operation, a fence, or assembly that may be either. */
enum { CHECK_CALLEE_OUTSIDE = 1, CHECK_CALLEE_POINTER = 2 };
/* Comes before all that may synchronize, and before each call of a function that may have checks.
 */
void bisect_check_race_call(uint64_t callee);

/* For a function with no result, `signal` is its first argument if that is an int, or this if it
 * has none. Otherwise it is 0. The result is for the second call, however the function leaves. */
enum { CHECK_SIGNAL_UNNAMED = -1 };
int bisect_check_race_enter(uint64_t function, int signal);
void bisect_check_race_leave(int entered);

/* ---- The effects that an optimizer has recorded for a function ----
 *
 * Until the function leaves, by any means, it and all that it calls may make a `forbidden` access
 * only to the stack below `frame`, and to what is allowed. A sighting has the access for its place,
 * and the function's `site` for its other place, its symbol and its pipeline. `frame` is
 * __builtin_frame_address(0). Reads of constant memory are always allowed. */
void bisect_check_effects_enter(const void *frame, int forbidden, const char *site,
                                const char *detail);
void bisect_check_effects_allow(const void *start, size_t size, int access);
void bisect_check_effects_access(const void *start, size_t size, int access, const char *site);
void bisect_check_effects_leave(const void *frame);

/* Fires unless an access is to the caller's stack below `top`, or is a read of constant memory. */
void bisect_check_in_frame(const void *start, const void *top, int access, const char *site,
                           const char *detail);

/* Returns a hash of the bytes, by which a caller sees whether a call has changed them. */
uint64_t bisect_check_digest(const void *start, size_t size);

#ifdef __cplusplus
}
#endif

#endif
