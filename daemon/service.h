/* Dispatches calls: checks the request, runs its handler, and holds back the reply until what it
 * shows is on disk. */
#ifndef BISECT_SERVICE_H
#define BISECT_SERVICE_H

#include "registry.h"
#include "server.h"

/* Ends `call`, now or after a commit. */
void service_handle(registry *sessions, server_call *call, const char *path, bytes payload);

#endif
