#include "client/split/listed_groups.h"

typedef struct listed_digests {
  digest job;
  digest groups;
} listed_digests;

static char *path_of(listed_job job) { return g_build_filename(job.folder, "groups", NULL); }

static listed_digests digests_of(listed_job job, const grouping *groups) {
  listed_digests sums = {.job = digest_of(job.key, strlen(job.key))};
  digest_add_number(&sums.job, (uint64_t)job.census_began_ns);
  for (size_t i = 0; i < grouping_count(groups); i++)
    digest_add_text(&sums.groups, grouping_symbols(groups, i)->pdata[0]);
  return sums;
}

bool listed_groups_keep(listed_job job, const grouping *groups, GError **error) {
  g_autofree char *path = path_of(job);
  listed_digests sums = digests_of(job, groups);
  return file_publish(path, &sums, sizeof sums, error);
}

bool listed_groups_agree(listed_job job, const grouping *groups) {
  g_autofree char *path = path_of(job);
  g_autoptr(GBytes) file = file_map(path);
  if (!file || g_bytes_get_size(file) != sizeof(listed_digests))
    return true;
  const listed_digests *kept = g_bytes_get_data(file, NULL);
  listed_digests found = digests_of(job, groups);
  return !digest_equal(kept->job, found.job) || digest_equal(kept->groups, found.groups);
}
