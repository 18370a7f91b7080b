/* Fortran's module files, where the good compiler and the build's cannot read each other's. The
 * work tree then keeps the build's own, and the good compiler has its modules in a mirror of the
 * tree's folders. So each source is read by both compilers, though only one makes code. */
#ifndef CLIENT_WRAPPER_FORTRAN_MODULES_H
#define CLIENT_WRAPPER_FORTRAN_MODULES_H

#include "client/job/call.h"

/* Whether this is such a compile. The two compilers are tried once for each work tree. */
bool fortran_modules_are_apart(const tool_call *self, const command *compile);

/* Runs it held, and returns the wait status. */
int fortran_modules_hold(const tool_call *self, const command *compile);

/* Call it after the build's own compile. It writes the good compiler's modules, which a held
 * compile of another source may need. */
void fortran_modules_mirror(const tool_call *self, const command *compile);

#endif
