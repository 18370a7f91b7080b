#include "client/checks/log.h"

#include "client/checks/checks.h"
#include "client/checks/log_path.h"

const char *log_path(void) {
  static const char patched[CHECK_LOG_PATH_SIZE] = CHECK_LOG_PATH;
  /* The compiler must not assume what the array holds. */
  const char *volatile path = patched;
  return path[0] == '/' ? path : NULL;
}

/* It is exported, so that a library's constructor readies the copy that its checks will use. */
EXPORTED void bisect_check_start(void);
void bisect_check_start(void) { system_is_ready = true; }

/* An empty log shows that the checks ran and could write, which a missing one does not. */
__attribute__((constructor(101))) static void create_log(void) {
  bisect_check_start();
  system_is_ready = true;
  system_append(log_path(), NULL, 0);
}

/* Adds to a set that takes no lock. Returns false if the hash was there, or there is no room. */
static bool is_new(uint64_t hash) {
  enum { BITS = 15, PROBES = 64 };
  static uint64_t seen[1 << BITS];
  hash |= 1;
  for (unsigned probe = 0; probe < PROBES; probe++) {
    uint64_t *slot = &seen[((hash >> (64 - BITS)) + probe) % (1 << BITS)];
    uint64_t present = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (!present && __atomic_compare_exchange_n(slot, &present, hash, false, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED))
      return true;
    if (present == hash)
      return false;
  }
  return false;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
  for (; text && *text; text++)
    hash = hash_add(hash, (unsigned char)*text);
  return hash_add(hash, 0);
}

/* A check may fire millions of times, so the sites' addresses are tried before their text. */
static bool should_log(const log_line *line) {
  static unsigned counts[2][2];
  unsigned *count = &counts[line->flags & CHECK_FLAG_UNCHECKED][line->promise == LOG_NO_RACE];
  uint64_t kind = hash_add(hash_add(0, line->promise), line->flags);
  return __atomic_load_n(count, __ATOMIC_RELAXED) < LOG_MAX_LINES &&
         is_new(hash_add(hash_add(kind, (uintptr_t)line->site), (uintptr_t)line->other)) &&
         is_new(hash_text(hash_text(kind, line->site), line->other)) &&
         __atomic_fetch_add(count, 1, __ATOMIC_RELAXED) < LOG_MAX_LINES;
}

/* What does not fit is dropped. */
typedef struct log_text {
  char *next;
  char *end;
} log_text;

static void put_char(log_text *text, char c) {
  if (text->next < text->end)
    *text->next++ = c;
}

static void put_number(log_text *text, uint64_t number) {
  uint64_t unit = 1;
  while (number / unit >= 10)
    unit *= 10;
  for (; unit; unit /= 10)
    put_char(text, (char)('0' + number / unit % 10));
}

static void put_detail_char(log_text *text, char c) {
  put_char(text, (char)(c == '\t' || c == '\n' || c == '\r' ? ' ' : c));
}

static void put_detail(log_text *text, const log_line *line) {
  int used = 0;
  for (const char *at = line->detail; at && *at; at++) {
    int conversion = *at == '%' && used < 2 ? at[1] : 0;
    if (line->numbers && (conversion == 'd' || conversion == 'u')) {
      uint64_t number = line->numbers[used++];
      bool negative = conversion == 'd' && (int64_t)number < 0;
      if (negative)
        put_char(text, '-');
      put_number(text, negative ? -number : number);
      at++;
    } else if (line->strings && conversion == 's') {
      for (const char *c = line->strings[used++]; *c; c++)
        put_detail_char(text, *c);
      at++;
    } else {
      put_detail_char(text, *at);
    }
  }
}

/* Returns where a site's file begins. */
static const char *place_of(const char *site) {
  for (int tabs = 0; *site && tabs < 2; site++)
    tabs += *site == '\t';
  return site;
}

static struct iovec piece(const char *start, const char *end) {
  return (struct iovec){(void *)start, (size_t)(end - start)};
}

static struct iovec whole(const char *text) { return piece(text, text + string_length(text)); }

void log_sighting(const log_line *line) {
  if (!system_is_ready || !should_log(line))
    return;
  char head[48], tail[400];
  log_text numbers = {head, head + sizeof head}, detail = {tail, tail + sizeof tail};
  put_number(&numbers, (unsigned)line->promise);
  put_char(&numbers, '\t');
  put_number(&numbers, (unsigned)line->flags);
  put_char(&numbers, '\t');
  put_char(&detail, '\t');
  put_detail(&detail, line);

  const char *no_site = "\t\t\t";
  const char *site = line->site ? line->site : no_site;
  const char *owner = line->owner ? line->owner : site;
  struct iovec pieces[] = {piece(head, numbers.next),
                           piece(owner, place_of(owner)),
                           whole(place_of(site)),
                           whole("\t"),
                           whole(line->other ? line->other : no_site),
                           piece(tail, detail.next),
                           whole("\n")};
  system_append(log_path(), pieces, sizeof pieces / sizeof *pieces);
}

EXPORTED void bisect_check(int fires, int promise, int flags, const char *site,
                           const char *detail) {
  if (fires)
    log_sighting(&(log_line){.promise = promise, .flags = flags, .site = site, .detail = detail});
}

EXPORTED void bisect_check_values(int fires, int promise, const char *site, const char *detail,
                                  uint64_t first, uint64_t second) {
  if (fires)
    log_sighting(&(log_line){.promise = promise,
                             .site = site,
                             .detail = detail,
                             .numbers = (const uint64_t[]){first, second}});
}
