#!/bin/sh
# command-names.sh BISECTCTL: prints the name of each command, such as "session list", on a line.
set -eu
help=$("$1" --help)
echo "$help" | sed -En '/^Example/q; s/^  ([a-z]+( [a-z]+)?)( .*)?$/\1/p'
