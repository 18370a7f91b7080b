/* The kinds of pass are those at fault in the real bugs of tests/miscompiles. Passes that tidy,
 * canonicalize or schedule make most of the changes, and hardly appear there. The weights are
 * mild, so that a bug in any other pass costs under two more probes. */
#include "daemon/plan/pass_history.h"

#include <glib.h>

/* Parts of names as LLVM's two pass managers and GCC spell them, in lower case and without
 * anything but letters. */
static const struct {
  double weight;
  const char *parts;
} KINDS[] = {
    /* Vectorizers. */
    {4, "vectoriz treevect treeslp"},
    /* What rests on counts of iterations, or on dependences between them. */
    {4, "indvar strengthreduction loopreduce unroll loopidiom ivopts ivcanon treesccp ldist"},
    /* What rests on aliasing, or on the effects of calls. */
    {3,
     "gvn earlycse dse memcpyopt argumentpromotion argpromotion treefre treepre treesra treeesra "
     "storemerging strlen"},
    /* What rests on ranges. */
    {3, "correlated constraint vrp switchconv"},
    /* Large sets of rewriting rules. */
    {3, "instcombine instructionselection isel rtlcombine forwprop phiopt"},
};

double pass_history_weight(bytes pass) {
  g_autoptr(GString) letters = g_string_new(NULL);
  for (size_t i = 0; i < pass.len; i++)
    if (g_ascii_isalpha(pass.data[i]))
      g_string_append_c(letters, g_ascii_tolower((char)pass.data[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
    g_auto(GStrv) parts = g_strsplit(KINDS[i].parts, " ", -1);
    for (char **part = parts; *part; part++)
      if (strstr(letters->str, *part))
        return KINDS[i].weight;
  }
  return 1;
}
