#include "lib/checkpoint/checkpoint_set.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/checkpoint/system_files.h"

enum { BACKLOG = 8 };

typedef union passed_descriptors {
  struct cmsghdr header;
  char room[CMSG_SPACE(2 * sizeof(int))];
} passed_descriptors;

/* A socket's address is short, so it goes through a descriptor of the folder. */
static int open_member(const char *set, uint64_t steps, bool listens) {
  int folder = system_files_open(O_PATH | O_DIRECTORY, "%s", set);
  if (folder < 0)
    return -1;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%" PRIu64, folder, steps);
  const struct sockaddr *place = (struct sockaddr *)&address;
  int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  bool ready = fd >= 0 && (listens ? bind(fd, place, sizeof address) == 0 && !listen(fd, BACKLOG)
                                   : connect(fd, place, sizeof address) == 0);
  close(folder);
  if (fd >= 0 && !ready)
    close(fd);
  return ready ? fd : -1;
}

int checkpoint_set_add(const char *set, uint64_t steps) { return open_member(set, steps, true); }

void checkpoint_set_drop(const char *set, uint64_t steps) {
  int fd = open_member(set, steps, false);
  if (fd >= 0)
    close(fd);
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%" PRIu64, set, steps) < PATH_MAX)
    unlink(path);
}

static bool read_steps(const char *name, uint64_t *steps) {
  char *end;
  *steps = strtoull(name, &end, 10);
  return !*end;
}

void checkpoint_set_remove(const char *set) {
  DIR *entries = opendir(set);
  if (!entries)
    return;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    uint64_t steps;
    if (read_steps(entry->d_name, &steps))
      checkpoint_set_drop(set, steps);
    else
      unlinkat(dirfd(entries), entry->d_name, 0);
  }
  closedir(entries);
  rmdir(set);
}

bool checkpoint_set_claim(const char *set) {
  char *copy = mkdir(set, 0700) == 0 ? strdup(set) : NULL;
  const char *parent = copy ? dirname(copy) : NULL;
  DIR *entries = parent ? opendir(parent) : NULL;
  for (const struct dirent *entry; entries && (entry = readdir(entries));) {
    char other[PATH_MAX];
    if (snprintf(other, sizeof other, "%s/%s", parent, entry->d_name) < PATH_MAX &&
        entry->d_name[0] != '.' && strcmp(other, set) != 0)
      checkpoint_set_remove(other);
  }
  free(copy);
  return entries && closedir(entries) == 0;
}

static bool send_request(const checkpoint_request *self, int member) {
  const int passed[] = {self->folder, self->output};
  passed_descriptors control = {.header = {.cmsg_len = CMSG_LEN(sizeof passed),
                                           .cmsg_level = SOL_SOCKET,
                                           .cmsg_type = SCM_RIGHTS}};
  memcpy(CMSG_DATA(&control.header), passed, sizeof passed);
  struct msghdr packet = {.msg_iov = &(struct iovec){self->variables, self->size},
                          .msg_iovlen = 1,
                          .msg_control = &control,
                          .msg_controllen = sizeof control};
  return TEMP_FAILURE_RETRY(sendmsg(member, &packet, MSG_NOSIGNAL)) > 0;
}

bool checkpoint_request_receive(checkpoint_request *self, int caller) {
  ssize_t size = TEMP_FAILURE_RETRY(recv(caller, NULL, 0, MSG_PEEK | MSG_TRUNC));
  char *variables = size > 0 ? calloc((size_t)size + 1, 1) : NULL;
  int passed[2];
  passed_descriptors control = {0};
  struct msghdr packet = {.msg_iov = &(struct iovec){variables, (size_t)size},
                          .msg_iovlen = 1,
                          .msg_control = &control,
                          .msg_controllen = sizeof control};
  if (!variables || recvmsg(caller, &packet, MSG_CMSG_CLOEXEC) != size ||
      control.header.cmsg_len != CMSG_LEN(sizeof passed)) {
    free(variables);
    return false;
  }
  memcpy(passed, CMSG_DATA(&control.header), sizeof passed);
  *self = (checkpoint_request){variables, (size_t)size, passed[0], passed[1]};
  return true;
}

void checkpoint_request_clear(checkpoint_request *self) {
  free(self->variables);
  close(self->folder);
  close(self->output);
}

static checkpoint_outcome ask_member(const char *set, uint64_t steps,
                                     const checkpoint_request *request) {
  int member = open_member(set, steps, false);
  if (member < 0)
    return CHECKPOINT_REFUSED;
  uint8_t answer = CHECKPOINT_FAILED;
  if (send_request(request, member))
    (void)!TEMP_FAILURE_RETRY(read(member, &answer, 1));
  close(member);
  return (checkpoint_outcome)answer;
}

/* versionsort compares digits as numbers. */
bool checkpoint_set_resume(const char *set, const checkpoint_request *request) {
  struct dirent **entries = NULL;
  checkpoint_outcome outcome = CHECKPOINT_REFUSED;
  for (int left = scandir(set, &entries, NULL, versionsort); left > 0; left--) {
    uint64_t steps;
    if (outcome == CHECKPOINT_REFUSED && read_steps(entries[left - 1]->d_name, &steps))
      outcome = ask_member(set, steps, request);
    free(entries[left - 1]);
  }
  free((void *)entries);
  return outcome == CHECKPOINT_SUCCEEDED;
}
