#include "client/ctl/activity/stack.h"

#include <elfutils/libdwfl.h>
#include <signal.h>
#include <sys/ptrace.h>

/* A stack may have overflowed, or be so damaged that it leads in a circle. */
enum { MAX_FRAMES = 2000 };

typedef struct stack_walk {
  pid_t thread;
  const address_space *space;
  uint32_t *hashes;
  size_t room;
  size_t count;
  unsigned frames;
} stack_walk;

static void add_once(stack_walk *self, uint32_t hash) {
  for (size_t i = 0; i < self->count; i++)
    if (self->hashes[i] == hash)
      return;
  if (self->count < self->room)
    self->hashes[self->count++] = hash;
}

static void add_functions_at(stack_walk *self, uint64_t address) {
  const code_mapping *mapping = address_space_find(self->space, address);
  if (!mapping)
    return;
  uint64_t offset = mapping_offset_of(mapping, address);
  for (guint i = code_file_search(mapping->file, offset + 1); i-- > 0;) {
    const code_function *function = code_file_function(mapping->file, i);
    if (offset - function->offset >= function->size)
      return;
    add_once(self, function->hash);
  }
}

static int take_frame(Dwfl_Frame *frame, void *context) {
  stack_walk *self = context;
  Dwarf_Addr pc;
  bool is_exact;
  if (!dwfl_frame_pc(frame, &pc, &is_exact))
    return DWARF_CB_ABORT;
  /* A return address may lie just past the function that made the call. */
  add_functions_at(self, is_exact ? pc : pc - 1);
  return ++self->frames < MAX_FRAMES && self->count < self->room ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* A file's own tables are enough, and the usual search for more may go to the network. */
static int find_no_debug_info(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                              G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                              G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *link,
                              G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found) {
  return -1;
}

static void unwind(void *context) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = find_no_debug_info};
  stack_walk *self = context;
  Dwfl *unwinder = dwfl_begin(&callbacks);
  if (unwinder && dwfl_linux_proc_report(unwinder, self->thread) == 0 &&
      dwfl_report_end(unwinder, NULL, NULL) == 0 &&
      dwfl_linux_proc_attach(unwinder, self->thread, true) == 0)
    dwfl_getthread_frames(unwinder, self->thread, take_frame, self);
  dwfl_end(unwinder);
}

/* No table describes the place that a call through a bad pointer leads to. */
static bool called_bad_pointer(pid_t thread) {
  siginfo_t received;
  uint64_t pc;
  return ptrace(PTRACE_GETSIGINFO, thread, NULL, &received) == 0 && received.si_signo == SIGSEGV &&
         processor_get_pc(thread, &pc) && pc == (uintptr_t)received.si_addr;
}

size_t stack_read(pid_t thread, const address_space *space, uint32_t *hashes, size_t room) {
  stack_walk walk = {.thread = thread, .space = space, .room = room};
  walk.hashes = hashes;
  if (called_bad_pointer(thread))
    processor_look_at_caller(thread, unwind, &walk);
  else
    unwind(&walk);
  return walk.count;
}
