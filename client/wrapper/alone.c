#include "client/wrapper/alone.h"

#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/compiler/compiler.h"
#include "client/compiler/family.h"
#include "client/shared/install.h"
#include "lib/common/variables.h"

void alone_main(const char *request, const char *program, char **argv) {
  g_auto(GStrv) fields = g_strsplit(request, ":", 2);
  gsize size = 0;
  g_autofree guchar *packed = g_base64_decode(fields[0] ?: "", &size);
  AUTO_MESSAGE Tree__Compiler *compiler = message_unpack(&tree__compiler__descriptor, packed, size);
  const compiler_family *family = compiler ? family_of_compiler(compiler->name) : NULL;
  if (!family || !fields[1]) {
    fputs("bisectd: error: " ENV_ALONE " is for bisectctl to set\n", stderr);
    _exit(EX_TEMPFAIL);
  }
  unsetenv(ENV_ALONE);
  Tree__Orders orders = TREE__ORDERS__INIT;
  orders.trial = getenv(ENV_TRIAL);
  orders.modules = bytes_of(install_modules());
  tool_call self = {.folder = fields[1], .current = {.trial = &orders}};
  family_set_program(&self, program, argv);
  self.family = family;
  g_autoptr(command) compile = family_read_command(family, argv);
  g_autoptr(GPtrArray) arguments = arguments_copy(argv);
  call_exit(compiler_run(&self, compile, arguments, compiler));
}
