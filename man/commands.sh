#!/bin/sh
# commands.sh BISECTCTL: prints each command's --help as part of a man page.
set -eu
export LC_ALL=C
names=$(sh "$(dirname "$0")/command-names.sh" "$1")
echo "$names" | while read -r name; do
  # shellcheck disable=SC2086
  "$1" $name --help | sed -E 's/\[OPTION[^]]*\] ?//; s/\\/\\e/g; s/-/\\-/g' | awk '
    /^Usage:/ { getline; sub(/^ *bisectctl /, ""); print ".SS \"" $0 "\""; next }
    /Options:$/ || /^$/ || /help|server=ADDR/ && /^  \\-/ { next }
    /^Example:/ { print ".IP\n.EX"; while ((getline) > 0) if (sub(/^  /, "")) print "\\&" $0; print ".EE"; exit }
    /^  \\-/ { print ".TP\n.B " $1; $1 = ""; print "\\&" substr($0, 2); next }
    { print "\\&" $0 }'
done
