/* Daemon addresses: unix:PATH or HOST:PORT. */
#ifndef BISECT_ADDRESS_H
#define BISECT_ADDRESS_H

#include <sys/socket.h>

/* Returns the PATH within a unix address, or NULL for any other. */
const char *address_unix_path(const char *address);

/* Calls bind or connect with a socket path of any length. Returns 0, or -1 with errno set. */
int address_bind_unix(int socket_fd, const char *path);
int address_connect_unix(int socket_fd, const char *path);

#endif
