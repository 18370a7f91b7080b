#include "listener.h"

#include <errno.h>
#include <event2/listener.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/address.h"

enum { PAUSE_US = 100000 };

struct listener {
  char *path;
  struct stat identity;
  struct evconnlistener *acceptor;
  struct event *pause;
  bool failing;
  listener_handler *handler;
  void *context;
};

static int socket_new(void) {
  return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool fail(const char *path, int cause, GError **error) {
  return status_fail(error, RPC_INTERNAL, "cannot listen at %s: %s; give another --listen address",
                     path, g_strerror(cause));
}

static bool clear_path(const char *path, GError **error) {
  struct stat found;
  if (lstat(path, &found) != 0)
    return errno == ENOENT || fail(path, errno, error);
  if (!S_ISSOCK(found.st_mode))
    return status_fail(error, RPC_ALREADY_EXISTS,
                       "%s exists and is not a socket; move it, or give another --listen address",
                       path);
  int probe_fd = socket_new();
  if (probe_fd < 0)
    return fail(path, errno, error);
  int cause = address_connect_unix(probe_fd, path) == 0 ? 0 : errno;
  close(probe_fd);
  if (cause == 0 || cause == EAGAIN)
    return status_fail(error, RPC_ALREADY_EXISTS,
                       "another daemon is already serving %s; stop it, or give another --listen "
                       "address",
                       path);
  if (cause != ECONNREFUSED)
    return fail(path, cause, error);
  return unlink(path) == 0 || fail(path, errno, error);
}

static int open_socket(const char *path, struct stat *identity, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  int socket_fd = g_mkdir_with_parents(folder, 0700) == 0 ? socket_new() : -1;
  /* Linux gives the file the socket's mode, so it is never open to others. */
  if (socket_fd >= 0 && fchmod(socket_fd, 0600) == 0 && address_bind_unix(socket_fd, path) == 0 &&
      listen(socket_fd, SOMAXCONN) == 0 && lstat(path, identity) == 0)
    return socket_fd;
  fail(path, errno, error);
  if (socket_fd >= 0)
    close(socket_fd);
  return -1;
}

static void on_accept(G_GNUC_UNUSED struct evconnlistener *acceptor, evutil_socket_t socket_fd,
                      G_GNUC_UNUSED struct sockaddr *name, G_GNUC_UNUSED int length,
                      void *context) {
  listener *self = context;
  struct ucred peer;
  socklen_t size = sizeof peer;
  self->failing = false;
  if (getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
    self->handler(self->context, socket_fd, peer.uid);
  else
    close(socket_fd);
}

/* Out of descriptors, the socket stays readable, so without a pause the loop would spin. */
static void on_error(struct evconnlistener *acceptor, void *context) {
  listener *self = context;
  if (!self->failing)
    status_log("cannot accept a connection: %s; clients wait until others leave",
               g_strerror(errno));
  self->failing = true;
  evconnlistener_disable(acceptor);
  evtimer_add(self->pause, &(struct timeval){.tv_usec = PAUSE_US});
}

static void on_pause_end(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what,
                         void *context) {
  evconnlistener_enable(((listener *)context)->acceptor);
}

listener *listener_new(struct event_base *loop, const char *address, listener_handler *handler,
                       void *context, GError **error) {
  const char *path = address_unix_path(address);
  if (!path || !*path)
    return status_fail(error, RPC_INVALID_ARGUMENT, "cannot listen at '%s': write it as unix:PATH",
                       address);
  struct stat identity;
  int socket_fd = clear_path(path, error) ? open_socket(path, &identity, error) : -1;
  if (socket_fd < 0)
    return NULL;
  listener *self = g_new(listener, 1);
  *self = (listener){
      .path = g_strdup(path),
      .identity = identity,
      .acceptor = evconnlistener_new(loop, on_accept, self,
                                     LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket_fd),
      .pause = evtimer_new(loop, on_pause_end, self),
      .handler = handler,
      .context = context,
  };
  evconnlistener_set_error_cb(self->acceptor, on_error);
  return self;
}

void listener_free(listener *self) {
  struct stat found;
  /* Someone may have removed the socket, and another daemon made its own there. */
  if (lstat(self->path, &found) == 0 && found.st_dev == self->identity.st_dev &&
      found.st_ino == self->identity.st_ino)
    unlink(self->path);
  evconnlistener_free(self->acceptor);
  event_free(self->pause);
  g_free(self->path);
  g_free(self);
}
