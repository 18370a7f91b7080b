#include "lib/checkpoint/planter.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/checkpoint/checkpoint_set.h"
#include "lib/checkpoint/footprint.h"
#include "lib/checkpoint/system_files.h"

struct planter {
  char *set;
  pid_t owner;
  pid_t wrapper;
  bool has_output;
  checkpoint_accept_fn *accept;
  void *data;

  uint64_t interval_us;
  /* In the process's CPU time. UINT64_MAX once it has given up. */
  uint64_t due_us;
  /* How many steps each checkpoint has behind it. */
  uint64_t planted[MAX_CHECKPOINTS];
  size_t count;
};

static uint64_t cpu_time_us(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* A plugin with the shared library has a context of its own, which would stay in the old trial.
 * This also keeps that library's promise never to fork. */
static bool has_other_client(void) {
  void *library = dlopen("libbisect.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (library)
    dlclose(library);
  return library != NULL;
}

planter *planter_new(checkpoint_accept_fn *accept, void *data) {
  char *setting = secure_getenv(ENV_PLANT);
  planter *self = setting && !has_other_client() ? calloc(1, sizeof *self) : NULL;
  if (!self)
    return NULL;
  self->owner = (pid_t)strtol(setting, &setting, 10);
  self->wrapper = (pid_t)strtol(setting, &setting, 10);
  self->due_us = self->interval_us = strtoull(setting, &setting, 10);
  self->has_output = strtol(setting, &setting, 10) != 0;
  self->set = *setting ? strdup(setting + 1) : NULL;
  self->accept = accept;
  self->data = data;
  if (self->set && checkpoint_set_claim(self->set))
    return self;
  planter_free(self);
  return NULL;
}

void planter_free(planter *self) {
  if (!self)
    return;
  free(self->set);
  free(self);
}

/* A copy has only the thread that made it, and a tracer would wait for the copy to end. */
static bool is_alone(void) {
  return system_files_number("/proc/self", "status", "Threads:", 0) == 1 &&
         system_files_number("/proc/self", "status", "TracerPid:", 1) == 0;
}

static bool is_expected_output(const planter *self, int output) {
  const char *path = secure_getenv(ENV_PLANT_OUTPUT);
  if (output < 0 || !path)
    return self->has_output == (output >= 0);
  int named = system_files_open(O_PATH, "%s", path);
  if (named < 0)
    return false;
  struct stat expected, actual;
  bool same = fstat(named, &expected) == 0 && fstat(output, &actual) == 0 &&
              expected.st_dev == actual.st_dev && expected.st_ino == actual.st_ino;
  close(named);
  return same;
}

/* The first one stays, since it spares every probe the front end. */
static void thin_out(planter *self) {
  for (size_t i = 0; i < self->count; i++)
    if (i % 2)
      checkpoint_set_drop(self->set, self->planted[i]);
    else
      self->planted[i / 2] = self->planted[i];
  self->count -= self->count / 2;
  self->interval_us *= 2;
}

static checkpoint_return plant(planter *self, uint64_t steps) {
  descriptors files;
  if (!is_alone() || !descriptors_list(&files, self->wrapper) ||
      !is_expected_output(self, files.output) || !footprint_copy_mapped_files())
    return RETURN_NOT_PLANTED;
  return checkpoint_plant(
      &(checkpoint_spec){self->set, steps, self->owner, &files, self->accept, self->data});
}

bool planter_visit(planter *self, uint64_t steps) {
  bool is_new_place = !self->count || self->planted[self->count - 1] != steps;
  if (self->due_us == UINT64_MAX || !is_new_place || cpu_time_us() < self->due_us)
    return false;
  if (self->count == MAX_CHECKPOINTS || (self->count > 1 && !footprint_has_room()))
    thin_out(self);
  if (!footprint_has_room()) {
    self->due_us = cpu_time_us() + self->interval_us;
    return false;
  }
  checkpoint_return result = plant(self, steps);
  if (result == RETURN_PLANTED)
    self->planted[self->count++] = steps;
  self->due_us = result == RETURN_PLANTED ? cpu_time_us() + self->interval_us : UINT64_MAX;
  return result == RETURN_RESUMED;
}
