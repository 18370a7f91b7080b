#include "common/channel_stream.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/address.h"

struct stream {
  int fd;
  pid_t owner;
  ino_t inode;
};

static bool fail_with_errno(channel_status *status) {
  return status_fail(status, RPC_UNAVAILABLE, "%m");
}

static bool time_out(channel_status *status) {
  status_fail(status, RPC_UNAVAILABLE, "it does not answer");
  status->timed_out = true;
  return false;
}

/* A unix socket cannot be polled for room in the listener's backlog, so this connect blocks. */
static bool connect_unix(int fd, const char *path, int64_t deadline_ms, channel_status *status) {
  for (int64_t left_ms; (left_ms = deadline_ms - status_now_ms()) > 0;) {
    struct timeval limit = {.tv_sec = left_ms / 1000, .tv_usec = left_ms % 1000 * 1000};
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
        address_connect_unix(fd, path) == 0)
      return true;
    if (errno != EINTR && errno != EAGAIN)
      return fail_with_errno(status);
  }
  return time_out(status);
}

static ino_t inode_of(int fd) {
  struct stat facts;
  return fstat(fd, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

stream *stream_open(const char *address, int64_t deadline_ms, channel_status *status) {
  const char *path = address_unix_path(address);
  if (!path || !*path) {
    status_fail(status, RPC_INVALID_ARGUMENT, "%s; give the address as unix:PATH",
                !path && strchr(address, ':') ? "TCP is not supported" : "not an address");
    return NULL;
  }
  stream *self = malloc(sizeof *self);
  if (!self) {
    status_out_of_memory(status);
    return NULL;
  }
  *self = (stream){.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), .owner = getpid()};
  if (self->fd < 0 ? fail_with_errno(status) : connect_unix(self->fd, path, deadline_ms, status)) {
    self->inode = inode_of(self->fd);
    return self;
  }
  stream_close(self);
  return NULL;
}

void stream_close(stream *self) {
  if (!self)
    return;
  /* A forked child may have closed all descriptors, and given the number to something else. */
  if (self->fd >= 0 && (!stream_inherited(self) || inode_of(self->fd) == self->inode))
    close(self->fd);
  free(self);
}

bool stream_inherited(const stream *self) { return self->owner != getpid(); }

/* Looks once more after the deadline, which may have passed while this process was suspended. */
static bool await(const stream *self, short event, int64_t deadline_ms, channel_status *status) {
  for (;;) {
    int64_t left_ms = deadline_ms - status_now_ms();
    int ready = poll(&(struct pollfd){self->fd, event, 0}, 1, left_ms > 0 ? (int)left_ms : 0);
    if (ready > 0)
      return true;
    if (ready == 0)
      return time_out(status);
    if (errno != EINTR)
      return fail_with_errno(status);
  }
}

bool stream_write(stream *self, const uint8_t *data, size_t size, int64_t deadline_ms,
                  channel_status *status) {
  while (size) {
    ssize_t sent = send(self->fd, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      data += sent;
      size -= (size_t)sent;
    } else if (errno != EAGAIN && errno != EINTR) {
      return fail_with_errno(status);
    } else if (!await(self, POLLOUT, deadline_ms, status)) {
      return false;
    }
  }
  return true;
}

size_t stream_read(stream *self, uint8_t *data, size_t size, int64_t deadline_ms,
                   channel_status *status) {
  while (await(self, POLLIN, deadline_ms, status)) {
    ssize_t received = recv(self->fd, data, size, MSG_DONTWAIT);
    if (received > 0)
      return (size_t)received;
    if (received == 0)
      return status_fail(status, RPC_UNAVAILABLE, "it closed the connection");
    if (errno != EAGAIN && errno != EINTR)
      return fail_with_errno(status);
  }
  return 0;
}
