/* The file is a header, the rows, the keys (each ended by NUL) and the packed Orders. */
#include "client/shared/plan_file.h"

#include <unistd.h>

typedef struct plan_file_header {
  uint64_t rows;
  uint64_t keys_size;
} plan_file_header;

enum { ROW_MUST_RUN = 1 << 0, ROW_IN_EXPERIMENT = 1 << 1, ROW_HELD = 1 << 2, ROW_SPLIT = 1 << 3 };
enum { OWN_SHIFT = 8, HELD_SHIFT = 36, GROUP_MASK = (1 << 28) - 1 };

typedef struct plan_file_row {
  digest name;
  digest plan;
  uint64_t key_offset;
  /* The ROW_ bits, and above them the two numbers of a group_choice. */
  uint64_t marks;
} plan_file_row;

/* Both job_plan and plan_file_row begin with their name. */
static int compare_names(const void *a, const void *b) { return memcmp(a, b, DIGEST_BYTES); }

static char *plan_file_path(const char *folder) { return g_build_filename(folder, "orders", NULL); }

digest plan_file_turn_name(digest paths, uint64_t turn) {
  if (turn)
    digest_add_number(&paths, turn);
  return paths;
}

bool plan_file_write(const char *folder, const Tree__Orders *trial, GArray *jobs, GError **error) {
  g_array_sort(jobs, compare_names);
  g_autoptr(GString) rows = g_string_new(NULL);
  g_autoptr(GString) keys = g_string_new(NULL);
  for (guint i = 0; i < jobs->len; i++) {
    const job_plan *job = &g_array_index(jobs, job_plan, i);
    uint64_t marks = (job->must_run ? ROW_MUST_RUN : 0) |
                     (job->in_experiment ? ROW_IN_EXPERIMENT : 0) | (job->held ? ROW_HELD : 0) |
                     (job->split ? ROW_SPLIT : 0);
    marks |= (uint64_t)MIN(job->groups.own, GROUP_MASK) << OWN_SHIFT |
             (uint64_t)MIN(job->groups.held, GROUP_MASK) << HELD_SHIFT;
    plan_file_row entry = {job->name, job->plan, keys->len, marks};
    g_string_append_len(rows, (const char *)&entry, sizeof entry);
    g_string_append_len(keys, job->key, (gssize)strlen(job->key) + 1);
  }
  plan_file_header head = {jobs->len, keys->len};
  g_autoptr(GBytes) packed = message_pack(trial);
  g_string_prepend_len(rows, (const char *)&head, sizeof head);
  g_string_append_len(rows, keys->str, (gssize)keys->len);
  g_string_append_len(rows, g_bytes_get_data(packed, NULL), (gssize)g_bytes_get_size(packed));
  g_autofree char *path = plan_file_path(folder);
  return file_publish(path, rows->str, rows->len, error);
}

void plan_file_withdraw(const char *folder) {
  g_autofree char *path = plan_file_path(folder);
  unlink(path);
}

bool plan_file_read(const char *folder, plan_file *self) {
  g_autofree char *path = plan_file_path(folder);
  *self = (plan_file){.table = file_map(path)};
  size_t size = 0;
  const plan_file_header *head = self->table ? g_bytes_get_data(self->table, &size) : NULL;
  if (size >= sizeof *head) {
    size_t offset = sizeof *head + head->rows * sizeof(plan_file_row) + head->keys_size;
    if (offset < size)
      self->trial =
          message_unpack(&tree__orders__descriptor, (const char *)head + offset, size - offset);
  }
  return self->trial != NULL;
}

bool plan_file_find(const plan_file *self, digest name, job_plan *found) {
  const plan_file_header *head = g_bytes_get_data(self->table, NULL);
  const plan_file_row *rows = (const plan_file_row *)(head + 1);
  const plan_file_row *entry = bsearch(&name, rows, head->rows, sizeof *rows, compare_names);
  if (entry)
    *found = (job_plan){name,
                        (const char *)(rows + head->rows) + entry->key_offset,
                        entry->plan,
                        entry->marks & ROW_MUST_RUN,
                        entry->marks & ROW_IN_EXPERIMENT,
                        entry->marks & ROW_HELD,
                        entry->marks & ROW_SPLIT,
                        {entry->marks >> OWN_SHIFT & GROUP_MASK, entry->marks >> HELD_SHIFT}};
  return entry != NULL;
}
