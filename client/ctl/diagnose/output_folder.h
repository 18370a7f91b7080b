/* The folder that a user names for a bundle or a dump. A list in it says which files bisectctl
 * wrote and what they held, and only such a file, unchanged since, is ever replaced or removed. */
#ifndef CLIENT_CTL_DIAGNOSE_OUTPUT_FOLDER_H
#define CLIENT_CTL_DIAGNOSE_OUTPUT_FOLDER_H

#include "client/shared/files.h"

/* Which of the folder's files are meant. Both have reproduce.sh. */
typedef enum output_parts {
  /* A bundle's or a dump's. */
  OUTPUT_BUNDLE = 1 << 0,
  OUTPUT_REDUCTION = 1 << 1,
} output_parts;

/* Fails if the folder cannot be written or has a file in the way. It changes nothing. */
bool output_folder_check(const char *folder, output_parts parts, GError **error);

/* Creates the folder if need be, and replaces its earlier files of those parts by the ones in
 * `from`. No file is ever missing or half written on the way. */
bool output_folder_fill(const char *folder, output_parts parts, const char *from, GError **error);

#endif
