/* bisect-interest RECIPE exits with 0 if the candidate in the current folder is of interest, and
 * otherwise says why not. C-Vise starts it for every try, so it stays clear of libclang. */
#include "client/ctl/base/cli.h"
#include "client/ctl/base/process.h"
#include "client/reduce/interest/verdict.h"

int main(int argc, char **argv) {
  if (argc != 2) {
    cli_remark("bisect-interest is a part of bisectctl reduce, and is not for use by hand");
    return EXIT_ERROR;
  }
  process_catch_interrupts();
  g_autoptr(GError) error = NULL;
  g_autoptr(interest_recipe) recipe = recipe_load(argv[1], &error);
  g_autofree char *folder = g_get_current_dir();
  if (recipe && verdict_reach(recipe, folder, &error))
    return EXIT_DONE;
  cli_remark("%s", error->message);
  return recipe ? EXIT_NO_CULPRIT : EXIT_ERROR;
}
