#include "client/shared/link_commands.h"

static char *path_for(const char *folder, bytes output) {
  return g_strdup_printf("%s/inputs/%s.link", folder,
                         digest_to_hex(digest_of(output.data, output.len)).text);
}

/* Objects may be gone by the time that the command is used, and both sides have the same. */
static bool is_object(const char *word) {
  return g_regex_match_simple("^[^-].*\\.(o|obj|a|so[.0-9]*)$", word, G_REGEX_RAW, 0);
}

void link_commands_keep(const char *folder, const char *program, const command *link,
                        const char *output) {
  AUTO_MESSAGE Tree__Command *kept = message_new(&tree__command__descriptor);
  kept->program = bytes_of(path_absolute(program));
  kept->folder = bytes_of(g_get_current_dir());
  g_autoptr(GPtrArray) words = command_select(link, ROLE_FLAG | ROLE_LINK);
  for (guint i = 0; i < words->len; i++)
    if (!is_object(words->pdata[i]))
      MESSAGE_APPEND(kept, arguments, bytes_copy(bytes_of(words->pdata[i])));
  g_autofree char *path = path_for(folder, bytes_of(output));
  file_publish_message(path, kept, NULL);
}

Tree__Command *link_commands_load(const char *folder, bytes output) {
  g_autofree char *path = path_for(folder, output);
  return file_read_message(path, &tree__command__descriptor);
}
