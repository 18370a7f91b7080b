#include "client/ctl/activity/tracer.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "client/ctl/activity/hazards.h"
#include "client/ctl/activity/proc_files.h"
#include "client/ctl/activity/stack.h"

/* Its threads share it, as a g_rc_box. */
typedef struct traced_process {
  pid_t id;
  /* For entries.h. */
  unsigned number;
  address_space *space;
  /* How many of the functions entered so far have lost their breakpoints in this process. */
  guint cleared;
} traced_process;

struct tracer {
  code_files *files;
  trace_report *report;
  entry_list *entered;
  /* From each thread's id to its traced_process. */
  GHashTable *threads;
  unsigned processes;
  int64_t began_us;
  int64_t planting_us;
  bool saw_debugger;
  bool abandoned;
  /* The command is being stopped, so what happens from now on says nothing of the bug. */
  bool stopping;
};

/* A thread in a ptrace stop. */
typedef struct stopped_thread {
  pid_t id;
  traced_process *process;
} stopped_thread;

/* ---- Processes ---- */

static void process_clear(void *pointer) { g_array_unref(((traced_process *)pointer)->space); }

static void process_release(void *process) { g_rc_box_release_full(process, process_clear); }

static traced_process *known_process(const tracer *self, pid_t thread) {
  return g_hash_table_lookup(self->threads, GINT_TO_POINTER(thread));
}

static traced_process *process_new(tracer *self, const proc_status *status) {
  const traced_process *parent = known_process(self, status->parent);
  traced_process *process = g_rc_box_new(traced_process);
  *process = (traced_process){.id = status->process,
                              .number = ++self->processes,
                              .space = address_space_new(parent ? parent->space : NULL),
                              .cleared = parent ? parent->cleared : 0};
  return process;
}

/* A new thread and its creator both stop, in either order, and the first stop adds it. Returns NULL
 * if it is not traced any more. */
static traced_process *find_process(tracer *self, pid_t thread) {
  traced_process *process = known_process(self, thread);
  proc_status status;
  if (process || !proc_read_status(thread, &status) || status.tracer != getpid())
    return process;
  process = known_process(self, status.process);
  process = process ? g_rc_box_acquire(process) : process_new(self, &status);
  g_hash_table_insert(self->threads, GINT_TO_POINTER(thread), process);
  return process;
}

static void forget(tracer *self, pid_t thread) {
  g_hash_table_remove(self->threads, GINT_TO_POINTER(thread));
}

static bool is_only_thread(pid_t thread) {
  proc_status status;
  return proc_read_status(thread, &status) && status.threads == 1;
}

/* SIGKILL takes a thread out of its stop at any time. */
static bool is_still_stopped(pid_t thread) {
  uint64_t pc;
  return processor_get_pc(thread, &pc);
}

static pid_t thread_of_event(pid_t thread) {
  unsigned long other = 0;
  ptrace(PTRACE_GETEVENTMSG, thread, NULL, &other);
  return (pid_t)other;
}

static void resume(pid_t thread, int signal_number) {
  ptrace(PTRACE_CONT, thread, NULL, (long)signal_number);
}

/* ---- Letting go ---- */

static void note_interference(tracer *self) { self->report->interfered |= !self->stopping; }

/* For a process that cannot do its work. The rest of the test gets time to clean up after that, but
 * might wait for it for ever. */
static void abandon_test(tracer *self, pid_t thread) {
  enum { CLEANUP_SECONDS = 10 };
  note_interference(self);
  kill(thread, SIGKILL);
  if (self->abandoned)
    return;
  self->abandoned = true;
  struct sigevent expiry = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM};
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &expiry, &timer) != 0 ||
      timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = CLEANUP_SECONDS}, NULL) != 0)
    raise(SIGTERM);
}

/* For the only thread of a process that has no breakpoints. */
static void let_go(tracer *self, pid_t thread, hazard why) {
  forget(self, thread);
  if (why == HAZARD_DEBUGGER) {
    self->saw_debugger = true;
    if (hazard_names_process(thread, self->threads))
      note_interference(self);
  }
  ptrace(PTRACE_DETACH, thread, NULL, NULL);
}

static bool clear_all(stopped_thread thread) {
  const address_space *space = thread.process->space;
  for (guint i = 0; i < space->len; i++)
    if (!mapping_clear_all(address_space_mapping(space, i), thread.id))
      return false;
  return true;
}

/* ---- Loading code ---- */

/* Each page with a breakpoint is copied in each process. So a test that starts a large program very
 * often has breakpoints in only as many of those runs as keeps the cost small. */
static bool can_afford_planting(const tracer *self) {
  enum { FREE_US = 2000000, SHARE_OF_TIME = 10 };
  return self->planting_us < FREE_US + (g_get_monotonic_time() - self->began_us) / SHARE_OF_TIME;
}

static void plant_new_code(tracer *self, stopped_thread thread) {
  const address_space *space = thread.process->space;
  for (guint i = 0; i < space->len; i++) {
    code_mapping *mapping = address_space_mapping(space, i);
    if (mapping->settled)
      continue;
    mapping->settled = true;
    mapping_plant_hook(mapping, thread.id);
    if (mapping->file->was_planted && !can_afford_planting(self))
      continue;
    int64_t began_us = g_get_monotonic_time();
    mapping_plant_unentered(mapping, thread.id, self->entered);
    mapping->file->was_planted = true;
    self->planting_us += g_get_monotonic_time() - began_us;
  }
}

static void on_exec(tracer *self, stopped_thread thread) {
  /* A thread that execs takes over the id of its process. */
  pid_t former = thread_of_event(thread.id);
  if (former != thread.id)
    forget(self, former);
  g_array_set_size(thread.process->space, 0);
  thread.process->cleared = self->entered->in_order->len;
  hazard found = hazard_of_program(thread.id, self->files);
  if (found == HAZARD_LOST_PRIVILEGES) {
    abandon_test(self, thread.id);
  } else if (found) {
    let_go(self, thread.id, found);
  } else {
    address_space_refresh(thread.process->space, thread.id, self->files);
    plant_new_code(self, thread);
    resume(thread.id, 0);
  }
}

static void on_libraries_changed(tracer *self, stopped_thread thread) {
  address_space *space = thread.process->space;
  address_space_refresh(space, thread.id, self->files);
  hazard found = HAZARD_NONE;
  for (guint i = 0; i < space->len && !found; i++)
    found = hazard_of_library(address_space_mapping(space, i)->file);
  if (found && is_only_thread(thread.id) && clear_all(thread)) {
    let_go(self, thread.id, found);
    return;
  }
  if (found)
    note_interference(self);
  plant_new_code(self, thread);
  resume(thread.id, 0);
}

/* A process that forks for each piece of work would pass the same breakpoints on to every child. */
static void clear_entered_elsewhere(const tracer *self, stopped_thread thread) {
  enum { WORTH_CLEARING = 16 };
  traced_process *process = thread.process;
  guint count = self->entered->in_order->len;
  if (count - process->cleared < WORTH_CLEARING || !is_only_thread(thread.id))
    return;
  for (guint i = 0; i < process->space->len; i++)
    mapping_clear_entered(address_space_mapping(process->space, i), thread.id, self->entered);
  process->cleared = count;
}

/* ---- Breakpoints ---- */

/* `index` is that of the first of the function's aliases. */
static void on_entry(tracer *self, stopped_thread thread, const code_mapping *mapping,
                     guint index) {
  const code_file *file = mapping->file;
  const code_function *function = code_file_function(file, index);
  for (; index < file->functions->len; index++) {
    const code_function *alias = code_file_function(file, index);
    if (alias->offset != function->offset)
      break;
    if (!self->stopping && entries_add(self->entered, alias->hash, thread.process->number))
      thread.process->cleared++;
  }
  if (mapping_clear_one(mapping, thread.id, function) &&
      processor_set_pc(thread.id, mapping_address_of(mapping, function->offset)))
    resume(thread.id, 0);
  else if (is_still_stopped(thread.id))
    abandon_test(self, thread.id);
}

/* Returns false if no breakpoint of ours is known at that address. */
static bool take_breakpoint_at(tracer *self, stopped_thread thread, uint64_t address) {
  const code_mapping *mapping = address_space_find(thread.process->space, address);
  if (!mapping)
    return false;
  const code_file *file = mapping->file;
  uint64_t offset = mapping_offset_of(mapping, address);
  if (offset && offset == file->loader_hook.offset) {
    /* The hook only returns, so any other return does its work and its breakpoint can stay. */
    processor_set_pc(thread.id, mapping_address_of(mapping, file->spare_return));
    on_libraries_changed(self, thread);
    return true;
  }
  guint index = code_file_search(file, offset);
  if (index == file->functions->len || code_file_function(file, index)->offset != offset)
    return false;
  on_entry(self, thread, mapping, index);
  return true;
}

static bool take_breakpoint(tracer *self, stopped_thread thread) {
  uint64_t pc;
  if (!processor_get_pc(thread.id, &pc) ||
      take_breakpoint_at(self, thread, pc - processor.trap_advance))
    return true;
  address_space_refresh(thread.process->space, thread.id, self->files);
  return take_breakpoint_at(self, thread, pc - processor.trap_advance);
}

/* ---- Failures ---- */

static void note_stack(tracer *self, stopped_thread thread) {
  trace_report *report = self->report;
  entries_note_failure(self->entered, thread.process->number);
  if (!report->n_stack)
    report->n_stack = stack_read(thread.id, thread.process->space, report->stack, TRACE_MAX_STACK);
}

/* How likely a thread is to be the one that hangs. Earlier fields count for more. */
typedef struct hang_rank {
  bool running;
  /* A child goes before its parent. */
  unsigned process;
  uint64_t user_time;
} hang_rank;

static bool outranks(hang_rank a, hang_rank b) {
  if (a.running != b.running)
    return a.running;
  return a.process != b.process ? a.process > b.process : a.user_time > b.user_time;
}

/* Returns a thread of the build's programs, or 0. If `signalled` is given it is one of that
 * process's, which the signal may have stopped. */
static pid_t find_hung_thread(const tracer *self, const traced_process *signalled) {
  pid_t best = 0;
  hang_rank best_rank = {0};
  GHashTableIter at;
  g_hash_table_iter_init(&at, self->threads);
  for (void *id, *value; g_hash_table_iter_next(&at, &id, &value);) {
    const traced_process *process = value;
    pid_t thread = GPOINTER_TO_INT(id);
    proc_status status;
    if ((signalled && process != signalled) || !address_space_has_built_code(process->space) ||
        !proc_read_status(thread, &status))
      continue;
    hang_rank rank = {!signalled && status.running, process->number, proc_read_user_time(thread)};
    if (outranks(rank, best_rank)) {
      best = thread;
      best_rank = rank;
    }
  }
  return best;
}

/* The stop is left for waitpid to report. A thread that waits for a disk may not stop in time. */
static bool interrupt(pid_t thread) {
  enum { TRIES = 250, PAUSE_US = 2000 };
  if (ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) != 0)
    return false;
  for (int i = 0; i < TRIES && !is_still_stopped(thread); i++)
    g_usleep(PAUSE_US);
  return is_still_stopped(thread);
}

static void note_hung_stack(tracer *self, const traced_process *signalled) {
  pid_t thread = self->report->n_stack ? 0 : find_hung_thread(self, signalled);
  if (thread && interrupt(thread))
    note_stack(self, (stopped_thread){thread, known_process(self, thread)});
}

static bool means_crash(int number) {
  return number == SIGSEGV || number == SIGABRT || number == SIGILL || number == SIGBUS ||
         number == SIGFPE || number == SIGTRAP;
}

/* A test may set its own limit on time, with alarm, ulimit or timeout. */
static bool means_timeout(const siginfo_t *received) {
  if (received->si_signo != SIGTERM || received->si_code != SI_USER)
    return received->si_signo == SIGALRM || received->si_signo == SIGXCPU;
  g_autofree char *sender = proc_read(received->si_pid, "comm", NULL);
  return g_strcmp0(sender, "timeout\n") == 0;
}

static bool will_die_of(pid_t thread, int signal_number) {
  proc_status status;
  return proc_read_status(thread, &status) &&
         !proc_has_signal(status.caught | status.ignored, signal_number);
}

static void note_if_fatal(tracer *self, stopped_thread thread, const siginfo_t *received) {
  int number = received->si_signo;
  bool is_timeout = means_timeout(received);
  self->report->met_own_limit |= is_timeout;
  if (means_crash(number) && will_die_of(thread.id, number))
    note_stack(self, thread);
  else if (is_timeout && will_die_of(thread.id, number))
    note_hung_stack(self, thread.process);
}

static void on_signal(tracer *self, stopped_thread thread) {
  siginfo_t received;
  if (ptrace(PTRACE_GETSIGINFO, thread.id, NULL, &received) != 0)
    return;
  int number = received.si_signo;
  if (number == SIGTRAP && received.si_code == processor.trap_code && take_breakpoint(self, thread))
    return;
  /* Another SIGTRAP may come from a copy of a breakpoint. Or it may now miss its handler, which the
   * kernel removes if a breakpoint is reached while the signal is blocked. */
  if (number == SIGTRAP || hazard_signal_broke_call(thread.id, number))
    note_interference(self);
  if (!self->stopping && address_space_has_built_code(thread.process->space))
    note_if_fatal(self, thread, &received);
  resume(thread.id, number);
}

static void on_end(tracer *self, pid_t thread, int wait_status) {
  const traced_process *process = known_process(self, thread);
  if (process && process->id == thread && !self->stopping && WIFEXITED(wait_status) &&
      WEXITSTATUS(wait_status) && address_space_has_built_code(process->space))
    entries_note_failure(self->entered, process->number);
  forget(self, thread);
}

static void note_cost(const tracer *self) {
  if (!self->stopping && self->processes)
    self->report->cost_ms = (uint64_t)clock() / (CLOCKS_PER_SEC / 1000);
}

void tracer_note_hang(tracer *self) {
  note_cost(self);
  self->stopping = true;
  self->report->cut_short = self->abandoned;
  note_hung_stack(self, NULL);
}

/* ---- Events ---- */

static void on_stop(tracer *self, stopped_thread thread, int wait_status) {
  int event = wait_status >> 16;
  switch (event) {
  case 0:
    on_signal(self, thread);
    break;
  case PTRACE_EVENT_EXEC:
    on_exec(self, thread);
    break;
  case PTRACE_EVENT_STOP:
    /* With any other signal it is job control, and the thread stays stopped until a SIGCONT. */
    ptrace(WSTOPSIG(wait_status) == SIGTRAP ? PTRACE_CONT : PTRACE_LISTEN, thread.id, NULL, NULL);
    break;
  default:
    find_process(self, thread_of_event(thread.id));
    if (event == PTRACE_EVENT_FORK)
      clear_entered_elsewhere(self, thread);
    resume(thread.id, 0);
  }
}

void tracer_take_event(tracer *self, pid_t thread, int wait_status) {
  if (!WIFSTOPPED(wait_status)) {
    on_end(self, thread, wait_status);
    return;
  }
  traced_process *process = find_process(self, thread);
  if (process)
    on_stop(self, (stopped_thread){thread, process}, wait_status);
  else if (is_still_stopped(thread))
    abandon_test(self, thread);
}

tracer *tracer_new(pid_t command, code_files *files, trace_report *report) {
  tracer *self = g_new(tracer, 1);
  *self = (tracer){.files = files,
                   .report = report,
                   .entered = entries_new(),
                   .threads = g_hash_table_new_full(NULL, NULL, NULL, process_release),
                   .began_us = g_get_monotonic_time()};
  long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                 PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  /* /proc may be absent, or be that of another namespace. */
  proc_status status;
  if (proc_read_status(command, &status) && status.parent == getpid() && !hazard_ptrace_is_fatal())
    ptrace(PTRACE_SEIZE, command, NULL, options);
  return self;
}

void tracer_finish(tracer *self) {
  trace_report *report = self->report;
  note_cost(self);
  report->n_entered = entries_list(self->entered, report->entered, TRACE_MAX_ENTERED);
  /* A process has only one tracer, so a debugger cannot have attached to any of these. */
  report->interfered |= self->saw_debugger && report->n_entered;
  g_hash_table_unref(self->threads);
  entries_free(self->entered);
  code_files_free(self->files);
  g_free(self);
}
