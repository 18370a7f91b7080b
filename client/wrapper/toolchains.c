#include "client/wrapper/toolchains.h"

#include <unistd.h>

#include "client/compiler/examine.h"
#include "lib/support/text.h"

#define UNKNOWN "unknown"

/* Returns such as "aarch64", for g_free. Each driver is asked once for each work tree. */
static char *machine_of(const tool_call *self, GPtrArray *driver) {
  digest name = {{0}};
  for (guint i = 0; i < driver->len; i++)
    digest_add_text(&name, driver->pdata[i]);
  g_autofree char *link =
      g_strconcat(self->folder, "/compilers/", digest_to_hex(name).text, ".machine", NULL);
  char *machine = g_file_read_link(link, NULL);
  if (machine)
    return machine;
  arguments_add(driver, "-dumpmachine", NULL);
  g_autofree char *triple = examine_output((const char *const *)driver->pdata);
  machine = text_first_match("^(\\w+)-", triple) ?: g_strdup(UNKNOWN);
  (void)!symlink(machine, link);
  return machine;
}

static char *own_machine(const tool_call *self) {
  g_autoptr(GPtrArray) driver = arguments_copy((char *[]){(char *)self->program, NULL});
  return machine_of(self, driver);
}

static char *mark_path(const tool_call *self, const char *machine) {
  return g_strconcat(self->folder, "/compilers/", machine, ".seen", NULL);
}

void toolchains_note(const tool_call *self) {
  g_autofree char *machine = own_machine(self);
  g_autofree char *mark = mark_path(self, machine);
  file_write(mark, bytes_of(""), true, NULL);
}

bool toolchains_is_other(const tool_call *self) {
  const Tree__Baseline *baseline = self->current.trial->baseline;
  if (!baseline->n_compiler)
    return false;
  g_autoptr(GPtrArray) driver = arguments_copy((char *[]){NULL});
  for (size_t i = 0; i < baseline->n_compiler; i++)
    g_ptr_array_add(driver, bytes_to_text(baseline->compiler[i]));
  g_autofree char *good = machine_of(self, driver);
  g_autofree char *own = own_machine(self);
  g_autofree char *mark = mark_path(self, good);
  return !g_str_equal(own, good) && !g_str_equal(own, UNKNOWN) && !g_str_equal(good, UNKNOWN) &&
         g_file_test(mark, G_FILE_TEST_EXISTS);
}
