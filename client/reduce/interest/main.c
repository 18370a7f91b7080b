/* bisect-interest RECIPE MEMO exits with 0 if the candidate in the current folder is of interest,
 * and otherwise says why not. C-Vise starts it for every try, so it stays clear of libclang. */
#include "client/ctl/base/cli.h"
#include "client/ctl/base/process.h"
#include "client/reduce/interest/memo.h"
#include "client/reduce/interest/shortcuts.h"
#include "client/reduce/interest/verdict.h"

static bool judge(interest_recipe *recipe, const char *memo, GError **error) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(recipe->file_name, &text, NULL, error))
    return false;
  memo_verdict known = memo_look_up(memo, text);
  if (known != MEMO_UNKNOWN)
    return known == MEMO_TAKEN || error_set(error, "it is malformed, or has been refused before");
  shortcuts_use_precompiled(recipe, text, memo);
  g_autofree char *folder = g_get_current_dir();
  bool is_taken = verdict_reach(recipe, folder, error);
  /* C-Vise ends a try that it no longer needs by removing its folder, or by a signal to each of its
   * processes. Such a failure says nothing of the text. */
  bool was_cut_short = !process_check(NULL) || sandbox_was_disturbed() ||
                       !g_file_test(recipe->file_name, G_FILE_TEST_EXISTS);
  if (is_taken || !was_cut_short)
    memo_record(memo, text, is_taken);
  return is_taken;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    cli_remark("bisect-interest is a part of bisectctl reduce, and is not for use by hand");
    return EXIT_ERROR;
  }
  process_catch_interrupts();
  g_autoptr(GError) error = NULL;
  g_autoptr(interest_recipe) recipe = recipe_load(argv[1], &error);
  if (recipe && judge(recipe, argv[2], &error))
    return EXIT_DONE;
  cli_remark("%s", error->message);
  return recipe ? EXIT_NO_CULPRIT : EXIT_ERROR;
}
