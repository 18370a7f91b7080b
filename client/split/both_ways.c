#include "client/split/both_ways.h"

/* Unused constants are kept, to be compared. The time is fixed since every run must find the same
 * groups. */
static const char *const plain_flags[] = {"-O0",
                                          "-ffunction-sections",
                                          "-fdata-sections",
                                          "-fno-lto",
                                          "-g2",
                                          "-fkeep-static-consts",
                                          "-D__TIME__=\"00:00:00\"",
                                          "-w",
                                          "-c",
                                          NULL};

/* Even at -O0, GCC calls a function of the same file with only as much stack alignment as that
 * needs, and does not mark its string literals as such. Other compilers reject these flags. */
static const char *const gcc_flags[] = {"-fno-ipa-stack-alignment", "-fno-ipa-ra",
                                        "-fmerge-constants", NULL};

char *both_ways_object(const char *folder, split_side side) {
  return g_build_filename(folder, side == SIDE_OWN ? "own-plain.o" : "baseline-plain.o", NULL);
}

static GStrv spell(const char *output, bool for_gcc) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_addv(words, (const char **)plain_flags);
  if (for_gcc)
    g_strv_builder_addv(words, (const char **)gcc_flags);
  g_strv_builder_add_many(words, "-o", output, NULL);
  return g_strv_builder_end(words);
}

/* A GCC before 9 rejects those flags too, and cannot do without them. */
static bool may_be_from_gcc(const char *path) {
  g_autoptr(relocatable) object = relocatable_read(path, NULL);
  if (!object)
    return false;
  const relocatable_section *comment = relocatable_find(object, ".comment");
  return !comment || !comment->content ||
         memmem(comment->content, comment->header.sh_size, "GCC: ", strlen("GCC: "));
}

static bool compile_side(split_side side, const char *output, both_ways_run_fn *run, void *data,
                         GError **error) {
  g_auto(GStrv) for_gcc = spell(output, true);
  g_auto(GStrv) for_others = spell(output, false);
  if (run(side, (const char *const *)for_gcc, data) ||
      (run(side, (const char *const *)for_others, data) && !may_be_from_gcc(output)))
    return true;
  return error_set(error,
                   "The %s cannot compile the file without optimization and with each function "
                   "kept apart.",
                   side == SIDE_OWN ? "build's compiler" : "baseline");
}

pairing *both_ways_compile(const char *folder, both_ways_run_fn *run, void *data, GError **error) {
  g_autofree char *own = both_ways_object(folder, SIDE_OWN);
  g_autofree char *baseline = both_ways_object(folder, SIDE_BASELINE);
  if (!compile_side(SIDE_OWN, own, run, data, error) ||
      !compile_side(SIDE_BASELINE, baseline, run, data, error))
    return NULL;
  return pairing_new(own, baseline, error);
}
