#include "client/reduce/record/call_log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The file is sparse, and a full disk would kill the test. The first root gets half the room. */
static void share_out(log_header *header, int file, unsigned roots) {
  struct statvfs disk;
  uint64_t room = LOG_BYTES - 2 * header->first_record;
  if (fstatvfs(file, &disk) == 0)
    room = MIN(room, (uint64_t)disk.f_bavail * disk.f_frsize / 2);
  for (unsigned i = 0; i < roots; i++)
    header->share[i] = i ? room / 2 / MAX(roots - 1, 2) : room / 2;
}

bool call_log_create(call_log *self, const probed_symbols *symbols, GError **error) {
  if (symbols->all->len > MAX_SYMBOLS)
    return error_set(error, "the file has too many symbols for its calls to be recorded");
  *self = (call_log){.path = draft_scratch(symbols->source->subject->draft, ".calls")};
  int file = open(self->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  log_header *header = file >= 0 && ftruncate(file, LOG_BYTES) == 0
                           ? mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  if (header == MAP_FAILED) {
    error_set(error, "cannot make %s: %s", self->path, g_strerror(errno));
  } else {
    self->header = header;
    header->symbol_count = symbols->all->len;
    header->first_record = header->end = sizeof *header + symbols->all->len * sizeof(symbol_shape);
    for (guint i = 0; i < symbols->all->len; i++)
      log_shapes(header)[i] = probed_symbols_at(symbols, i)->shape;
    share_out(header, file, symbols->roots->len);
  }
  if (file >= 0)
    close(file);
  return self->header;
}

void call_log_clear(call_log *self) {
  if (self->header)
    munmap(self->header, LOG_BYTES);
  if (self->path)
    unlink(self->path);
}

/* Returns the first call at or after `*offset`, which then moves past it, or NULL. */
static const logged_call *next_call(const call_log *self, uint64_t *offset) {
  for (const log_record *record; (record = log_record_at(self->header, *offset));) {
    *offset += record->size;
    if (record->kind == RECORD_CALL)
      return (const logged_call *)record;
  }
  return NULL;
}

uint64_t call_log_count(const call_log *self, call_verdict least) {
  uint64_t count = 0, offset = self->header->first_record;
  for (const logged_call *call; (call = next_call(self, &offset));)
    count += call->verdict >= least;
  return count;
}

/* The calls of one root that go wrong in one way. */
typedef struct call_group {
  const logged_call *smallest;
  uint64_t count;
} call_group;

typedef struct root_choice {
  const logged_call *smallest, *earliest, *busiest;
  /* From the symptoms to a call_group, or NULL. */
  GHashTable *groups;
} root_choice;

static const logged_call *smaller(const logged_call *old, const logged_call *call) {
  return old && old->record.size <= call->record.size ? old : call;
}

static void consider(root_choice *self, const logged_call *call) {
  enum { MAX_BUSY_BYTES = 1 << 16 };
  self->earliest = self->earliest ?: call;
  self->smallest = smaller(self->smallest, call);
  if (call->record.size < MAX_BUSY_BYTES && (!self->busiest || call->work > self->busiest->work))
    self->busiest = call;
  self->groups = self->groups ?: g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  call_group *group = g_hash_table_lookup(self->groups, &call->symptoms);
  if (!group)
    g_hash_table_insert(self->groups, (void *)&call->symptoms, group = g_new0(call_group, 1));
  group->smallest = smaller(group->smallest, call);
  group->count++;
}

static const logged_call *rarest(const root_choice *self) {
  GHashTableIter next;
  const call_group *group, *best = NULL;
  g_hash_table_iter_init(&next, self->groups);
  while (g_hash_table_iter_next(&next, NULL, (void **)&group))
    if (!best || group->count < best->count ||
        (group->count == best->count && smaller(best->smallest, group->smallest) != best->smallest))
      best = group;
  return best ? best->smallest : self->smallest;
}

static void add_once(GPtrArray *calls, const logged_call *call) {
  if (call && !g_ptr_array_find(calls, call, NULL))
    g_ptr_array_add(calls, (void *)call);
}

/* The smallest call reads best, but may differ for an innocent reason that many share. The test
 * itself went wrong at the earliest. If none is known to go wrong, the busiest has most chances. */
GPtrArray *call_log_choose(const call_log *self, call_verdict verdict) {
  root_choice choices[MAX_ROOTS] = {0};
  uint64_t offset = self->header->first_record;
  for (const logged_call *call; (call = next_call(self, &offset));)
    if (call->verdict == verdict)
      consider(&choices[log_shapes(self->header)[call->symbol].root - 1], call);
  GPtrArray *calls = g_ptr_array_new();
  for (const root_choice *choice = choices; choice < choices + MAX_ROOTS; choice++) {
    if (!choice->groups)
      continue;
    add_once(calls, verdict == CALL_DOUBTFUL ? rarest(choice) : NULL);
    add_once(calls, choice->smallest);
    add_once(calls, rarest(choice));
    add_once(calls, verdict >= CALL_DOUBTFUL ? choice->earliest : choice->busiest);
    g_hash_table_unref(choice->groups);
  }
  return calls;
}
