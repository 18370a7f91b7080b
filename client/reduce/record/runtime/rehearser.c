/* A program that makes each call of a log again, and judges it. It is linked with the source's
 * code, in which every function that would leave the file comes here instead.
 *
 *     rehearsal LOG plain       finds what is not steady even unoptimized, and stops comparing it
 *     rehearsal LOG optimized   finds the calls that go wrong
 *
 * Memory goes back to the addresses that it had, and only the file's own symbols move. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "client/reduce/record/runtime/registers.h"

enum {
  PAGE_BYTES = 4096,
  PAGE_SLOTS = 1 << 16,
  /* Memory that is not from the log is filled with this, so that it shows as unsteady. */
  FILLER = 0xa5,
  SPARE_BYTES = 1 << 24,
  /* In all. Each of the first costs a process, and each of the second a second. */
  MAX_CRASHES = 2000,
  MAX_HANGS = 4,
};

/* How a process of the rehearsal ends, unless it crashes. */
enum { EXIT_FINISHED = 40, EXIT_WANTS_MEMORY, EXIT_HANGS };

/* Where a symbol of the log is in this program, or 0. */
typedef struct local_symbol {
  uint64_t address, is_read_only;
} local_symbol;

/* The source's assembly defines it. */
extern const local_symbol bisect_rehearse_symbols[];

typedef struct moved_range {
  uint64_t start, size;
  const local_symbol *local;
} moved_range;

static log_header *the_log;
static bool is_plain;

/* Of the image that the latest call is from, sorted. */
static moved_range *ranges;
static size_t range_count;
static uint32_t ranges_image;

static uint64_t pages[PAGE_SLOTS];
static size_t page_count;
static char *spare_memory;

/* The call that is running. */
static struct {
  logged_call *call;
  call_verdict verdict;
  unsigned next_outcall, next_block;
  size_t spare_used;
  jmp_buf given_up;
} now;

/* ---- Memory ---- */

static int compare_ranges(const void *a, const void *b) {
  const moved_range *first = a, *second = b;
  return (first->start > second->start) - (first->start < second->start);
}

static void use_image(uint32_t offset) {
  if (offset == ranges_image)
    return;
  const logged_image *image = log_at(the_log, offset);
  range_count = 0;
  for (uint64_t i = 0; i < the_log->symbol_count; i++)
    if (image->addresses[i] && bisect_rehearse_symbols[i].address)
      ranges[range_count++] = (moved_range){image->addresses[i], log_shapes(the_log)[i].size,
                                            &bisect_rehearse_symbols[i]};
  qsort(ranges, range_count, sizeof *ranges, compare_ranges);
  ranges_image = offset;
}

/* Returns the last range that starts at or below the address, or NULL. */
static const moved_range *range_below(uint64_t address) {
  if (!range_count || address < ranges[0].start)
    return NULL;
  size_t low = 0;
  for (size_t high = range_count; high - low > 1;) {
    size_t middle = (low + high) / 2;
    *(ranges[middle].start <= address ? &low : &high) = middle;
  }
  return &ranges[low];
}

/* Any word that points into a symbol, or just past it, is taken for a pointer. */
static uint64_t relocate(uint64_t value) {
  const moved_range *range = range_below(value);
  return range && value - range->start <= range->size ? range->local->address + value - range->start
                                                      : value;
}

static uint64_t relocate_if_whole(uint64_t value, unsigned mask) {
  return mask == WHOLE_WORD ? relocate(value) : value;
}

static void give_up(call_verdict verdict) {
  now.verdict = verdict;
  longjmp(now.given_up, 1);
}

static void map_page(uint64_t address) {
  uint64_t page = address - address % PAGE_BYTES;
  size_t slot = page / PAGE_BYTES % PAGE_SLOTS;
  for (; pages[slot]; slot = (slot + 1) % PAGE_SLOTS)
    if (pages[slot] == page)
      return;
  if (page_count == PAGE_SLOTS / 2)
    _exit(EXIT_WANTS_MEMORY);
  if (!page || mmap((void *)page, PAGE_BYTES, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != (void *)page)
    give_up(is_plain ? CALL_UNFAITHFUL : now.verdict);
  pages[slot] = page;
  page_count++;
}

/* Returns where a byte of the log is, or NULL if it is one of the file's constants. */
static uint8_t *locate(uint64_t address) {
  const moved_range *range = range_below(address);
  if (range && address - range->start < range->size)
    return range->local->is_read_only ? NULL
                                      : (uint8_t *)(range->local->address + address - range->start);
  map_page(address);
  return (uint8_t *)address;
}

/* Two small variables may share a word in the log and be far apart here. */
static void locate_word(uint64_t address, unsigned mask, uint8_t *places[WORD_BYTES]) {
  const moved_range *range = range_below(address + WORD_BYTES - 1);
  bool is_whole = !range || range->start + range->size <= address ||
                  (range->start <= address && address + WORD_BYTES <= range->start + range->size);
  uint8_t *whole = is_whole ? locate(address) : NULL;
  for (int i = 0; i < WORD_BYTES; i++) {
    places[i] = whole ? whole + i : NULL;
    if (!(mask >> i & 1))
      places[i] = NULL;
    else if (!is_whole)
      places[i] = locate(address + i);
  }
}

static void store(uint64_t address, uint64_t value, unsigned mask) {
  uint8_t *places[WORD_BYTES];
  locate_word(address, mask, places);
  value = relocate_if_whole(value, mask);
  for (int i = 0; i < WORD_BYTES; i++, value >>= 8)
    if (places[i])
      *places[i] = (uint8_t)value;
}

/* Bytes that cannot be loaded are those of `otherwise`. */
static uint64_t load(uint64_t address, unsigned mask, uint64_t otherwise) {
  uint8_t *places[WORD_BYTES];
  locate_word(address, mask, places);
  for (int i = 0; i < WORD_BYTES; i++)
    if (places[i])
      ((uint8_t *)&otherwise)[i] = *places[i];
  return otherwise;
}

/* ---- Judging ---- */

typedef enum symptom_kind { IN_RESULT, IN_MEMORY, IN_CALLEE, IN_ARGUMENT } symptom_kind;

static void judge(call_verdict verdict, symptom_kind kind, uint64_t detail) {
  now.call->symptoms |= 1ULL << (hash_word(hash_word(1, kind), detail) >> 58);
  if (is_plain)
    now.verdict = CALL_UNFAITHFUL;
  else if (verdict > now.verdict)
    now.verdict = verdict;
}

/* Returns the bytes that are wrong. The plain run takes them out of `compared` instead, and with
 * them the rest of what may be the address of a local. */
static unsigned compare(uint64_t actual, uint64_t logged, uint8_t *compared) {
  unsigned wrong = mask_of_difference(actual, relocate_if_whole(logged, *compared)) & *compared;
  if (!is_plain || !wrong)
    return wrong;
  *compared = *compared == WHOLE_WORD && logged >> 47 == 0 ? 0 : *compared & ~wrong;
  return 0;
}

/* An optimizer drops stores into a block that is then freed. Its size is not known. */
static bool may_be_released(const logged_call *call, const logged_word *word) {
  const logged_block *blocks = call_blocks(call);
  for (unsigned i = 0; i < call->block_count; i++)
    if (!word->is_fresh && word->address - blocks[i].old_address < PAGE_BYTES / 16)
      return true;
  return false;
}

static void judge_memory(logged_call *call) {
  for (unsigned i = 0; i < call->word_count; i++) {
    logged_word *word = &call_words(call)[i];
    if (is_plain && !word->is_fresh)
      word->compared |= word->read;
    uint64_t expected = relocate_if_whole(word->after, word->compared);
    unsigned wrong =
        compare(load(word->address, word->compared, expected), word->after, &word->compared);
    if (!wrong)
      continue;
    unsigned certain = may_be_released(call, word) ? 0 : wrong & ~word->copied;
    call_verdict verdict = certain ? CALL_WRONG : CALL_DOUBTFUL;
    if (verdict > now.verdict) {
      call->wrong_word = (uint16_t)(i + 1);
      call->wrong_byte = (uint8_t)__builtin_ctz(certain ?: wrong);
    }
    judge(verdict, IN_MEMORY, wrong);
  }
}

/* ---- What the source calls ---- */

static void *allocate(uint64_t size, uint64_t old_address) {
  const logged_block *blocks = call_blocks(now.call);
  for (unsigned i = now.next_block; i < now.call->block_count; i++) {
    bool is_in_place = old_address && blocks[i].address == old_address;
    if (!blocks[i].address || blocks[i].old_address != old_address ||
        (blocks[i].size != size && !is_in_place) || size > SPARE_BYTES)
      continue;
    now.next_block = i + 1;
    for (uint64_t offset = 0; offset < size + PAGE_BYTES; offset += PAGE_BYTES)
      map_page(blocks[i].address + (offset < size ? offset : size));
    return (void *)blocks[i].address;
  }
  size_t used = now.spare_used;
  if (size > SPARE_BYTES - used)
    give_up(is_plain ? CALL_UNFAITHFUL : CALL_DOUBTFUL);
  now.spare_used += (size + 15) & ~(size_t)15;
  return spare_memory + used;
}

HIDDEN void *bisect_rehearse_allocate(size_t size);
void *bisect_rehearse_allocate(size_t size) { return memset(allocate(size, 0), FILLER, size); }

HIDDEN void *bisect_rehearse_allocate_zeroed(size_t count, size_t size);
void *bisect_rehearse_allocate_zeroed(size_t count, size_t size) {
  return memset(allocate(count * size, 0), 0, count * size);
}

HIDDEN void *bisect_rehearse_reallocate(char *old, size_t size);
void *bisect_rehearse_reallocate(char *old, size_t size) {
  char *block = allocate(size, (uintptr_t)old);
  bool is_spare = (size_t)(old - spare_memory) < SPARE_BYTES;
  for (uint64_t offset = 0; old && !is_spare && offset < size + PAGE_BYTES; offset += PAGE_BYTES)
    map_page((uintptr_t)old + offset);
  return old ? memmove(block, old, size) : block;
}

HIDDEN void bisect_rehearse_release(void);
void bisect_rehearse_release(void) {}

/* A local is elsewhere now, and so is what it holds if that points nearby. */
static void apply_change(const logged_change *change, const logged_outcall *outcall,
                         const saved_registers *saved) {
  enum { NEARBY_BYTES = 1 << 14 };
  if (!change->through) {
    store(change->address, change->value, change->mask);
    return;
  }
  uint64_t logged = outcall->arguments[change->through - 1];
  uint64_t shift = saved->integers[change->through - 1] - logged;
  uint64_t value = relocate_if_whole(change->value, change->mask);
  if (change->mask == WHOLE_WORD && change->value - logged < NEARBY_BYTES)
    value = change->value + shift;
  if (!shift)
    store(change->address, change->value, change->mask);
  for (int i = 0; shift && i < WORD_BYTES; i++, value >>= 8)
    if (change->mask >> i & 1)
      *(uint8_t *)(change->address + shift + i) = (uint8_t)value;
}

static bool may_be_replaced(uint64_t symbol) {
  return symbol == NO_SYMBOL || log_shapes(the_log)[symbol].is_of_system;
}

HIDDEN void bisect_rehearse_on_outcall(saved_registers *saved);
HIDDEN void bisect_rehearse_outcall(void);
DEFINE_ENTRY(bisect_rehearse_outcall, "", bisect_rehearse_on_outcall);

/* Once the calls part ways, the log has no more answers. */
void bisect_rehearse_on_outcall(saved_registers *saved) {
  unsigned index = now.next_outcall++;
  logged_outcall *outcall = &call_outcalls(now.call)[index];
  if (index == now.call->outcall_count ||
      (outcall->symbol != saved->r11 &&
       !(may_be_replaced(saved->r11) && may_be_replaced(outcall->symbol)))) {
    judge(CALL_WRONG, IN_CALLEE, saved->r11);
    give_up(now.verdict);
  }
  for (int i = 0; outcall->symbol == saved->r11 && i < ARGUMENT_REGISTERS; i++)
    if (compare(*saved_argument(saved, i), outcall->arguments[i], &outcall->compared[i]))
      judge(outcall->symbol == NO_SYMBOL ? CALL_DOUBTFUL : CALL_WRONG, IN_ARGUMENT,
            hash_word(outcall->symbol, (uint64_t)i));
  const logged_change *changes = call_changes(now.call);
  for (unsigned i = 0; i < now.call->change_count; i++)
    if (changes[i].outcall == index)
      apply_change(&changes[i], outcall, saved);
  /* It may return one of its arguments, which may be the address of a local. */
  uint64_t first = relocate(outcall->results[0]);
  for (int i = 0; i < INTEGER_REGISTERS; i++)
    if (outcall->arguments[i] == outcall->results[0] && outcall->arguments[i] >> 40 == 0x7f &&
        saved->integers[i] >> 40 == 0x7f)
      first = saved->integers[i];
  for (int i = 0; i < RESULT_REGISTERS; i++)
    *saved_result(saved, i) = i ? relocate(outcall->results[i]) : first;
}

/* A call through a pointer to another file's function faults at that function's old address. */
static void on_fault(int number, siginfo_t *details, void *context) {
  (void)details;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (now.next_outcall < now.call->outcall_count &&
      call_outcalls(now.call)[now.next_outcall].target == (uint64_t)registers[REG_RIP]) {
    registers[REG_R11] = call_outcalls(now.call)[now.next_outcall].symbol;
    registers[REG_RIP] = (greg_t)bisect_rehearse_outcall;
  } else {
    _exit(number);
  }
}

static void on_tick(int number) {
  (void)number;
  static uint64_t last;
  if (last == the_log->rehearsed)
    _exit(EXIT_HANGS);
  last = the_log->rehearsed;
}

/* ---- Making the calls ---- */

/* The registers come in and go out through `values`. A result on the x87 stack is dropped. */
HIDDEN void bisect_rehearse_invoke(uint64_t function, uint64_t *values, const uint64_t *stack,
                                   uint64_t stack_words);
__asm__(".pushsection .text\nbisect_rehearse_invoke:\n"
        "push %rbp\nmov %rsp, %rbp\npush %rbx\nmov %rdi, %r11\nmov %rsi, %rbx\n"
        "lea (,%rcx,8), %rax\nsub %rax, %rsp\nand $-64, %rsp\n"
        "jmp 2f\n1: mov (%rdx,%rcx,8), %rax\nmov %rax, (%rsp,%rcx,8)\n2: dec %rcx\njns 1b\n"
        "mov (%rbx), %rdi\nmov 8(%rbx), %rsi\nmov 16(%rbx), %rdx\n"
        "mov 24(%rbx), %rcx\nmov 32(%rbx), %r8\nmov 40(%rbx), %r9\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\nmovq 48 + 8 * \\n(%rbx), %xmm\\n\n.endr\n"
        "call *%r11\nemms\n"
        "mov %rax, (%rbx)\nmov %rdx, 8(%rbx)\nmovq %xmm0, 16(%rbx)\nmovq %xmm1, 24(%rbx)\n"
        "mov -8(%rbp), %rbx\nleave\nret\n.popsection");

static __attribute__((noinline)) void fill_stack(void) {
  char frame[PAGE_BYTES / 2];
  memset(frame, FILLER, sizeof frame);
  __asm__ volatile("" : : "r"(frame) : "memory");
}

static void make_call(logged_call *call) {
  use_image(call->image);
  /* What it should write starts as something else, so that a store that is lost shows. */
  for (unsigned i = 0; i < call->word_count; i++) {
    const logged_word *word = &call_words(call)[i];
    store(word->address, ~word->after, word->written & ~word->read);
    store(word->address, word->before, word->read);
  }
  const symbol_shape *shape = &log_shapes(the_log)[call->symbol];
  uint64_t values[ARGUMENT_REGISTERS], stack[MAX_STACK_WORDS];
  const uint64_t *logged_stack = call_unpack(call, shape, values);
  for (int i = 0; i < INTEGER_REGISTERS; i++)
    values[i] = relocate_if_whole(values[i], shape->argument_masks[i]);
  for (unsigned i = 0; i < shape->stack_words; i++)
    stack[i] = relocate(logged_stack[i]);
  for (uint64_t offset = 0; offset < shape->result_bytes; offset += WORD_BYTES)
    locate(call_arguments(call)[0] + offset);
  fill_stack();
  bisect_rehearse_invoke(bisect_rehearse_symbols[call->symbol].address, values, stack,
                         shape->stack_words);
  for (int i = 0; i < RESULT_REGISTERS; i++)
    if (compare(values[i], call->results[i], &call->compared[i]))
      judge(CALL_WRONG, IN_RESULT, (uint64_t)i);
  if (now.next_outcall != call->outcall_count)
    judge(CALL_WRONG, IN_CALLEE, 0);
  judge_memory(call);
}

static void rehearse(logged_call *call) {
  now.call = call;
  now.verdict = is_plain ? CALL_RIGHT : call->verdict;
  now.next_outcall = now.next_block = 0;
  now.spare_used = 0;
  if (!setjmp(now.given_up))
    make_call(call);
  now.call->verdict = (uint8_t)now.verdict;
}

static bool is_due(const logged_call *call) {
  return call->record.kind == RECORD_CALL && bisect_rehearse_symbols[call->symbol].address &&
         (is_plain ? call->verdict == CALL_UNREHEARSED
                   : call->verdict == CALL_RIGHT || call->verdict == CALL_DOUBTFUL);
}

static void rehearse_the_rest(void) {
  /* The recorder's bound on work takes less than this, unoptimized. */
  const struct timeval tick = {.tv_sec = 1};
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
  for (log_record *record; (record = log_record_at(the_log, the_log->rehearsed));
       the_log->rehearsed += record->size)
    if (is_due((logged_call *)record))
      rehearse((logged_call *)record);
  _exit(EXIT_FINISHED);
}

/* A call that ends its process is charged with that, and a new process goes on after it. */
static int supervise(void) {
  the_log->rehearsed = the_log->first_record;
  for (unsigned crashes = 0, hangs = 0; crashes < MAX_CRASHES && hangs < MAX_HANGS;) {
    uint64_t start = the_log->rehearsed;
    pid_t child = fork();
    if (child == 0)
      rehearse_the_rest();
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
      return EXIT_FAILURE;
    logged_call *call = (logged_call *)log_record_at(the_log, the_log->rehearsed);
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (code == EXIT_FINISHED || !call)
      break;
    if (code == EXIT_WANTS_MEMORY && the_log->rehearsed != start)
      continue;
    call->verdict = is_plain ? CALL_UNFAITHFUL : CALL_WRONG;
    the_log->rehearsed += call->record.size;
    *(code == EXIT_HANGS ? &hangs : &crashes) += 1;
  }
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  const rlim_t memory = 4ULL * LOG_BYTES;
  setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  int file = argc == 3 ? open(argv[1], O_RDWR) : -1;
  the_log = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (file < 0 || the_log == MAP_FAILED)
    return EXIT_FAILURE;
  close(file);
  is_plain = strcmp(argv[2], "plain") == 0;
  ranges = calloc(the_log->symbol_count, sizeof *ranges);
  spare_memory = calloc(2, SPARE_BYTES);
  return ranges && spare_memory ? supervise() : EXIT_FAILURE;
}
