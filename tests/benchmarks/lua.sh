# shellcheck shell=sh
# Lua, as real code for the benchmarks. It comes from Debian's source package.

# fetch_source PACKAGE: downloads it into apt/. The apt configuration is private, so it needs no
# deb-src line.
fetch_source() (
  set -e
  package=$1
  mkdir -p apt/lists/partial apt/sources
  cd apt
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
  set -- -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/sources" \
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)"
  apt-get "$@" update
  apt-get "$@" source --download-only "$package"
)

# Leaves the sources in lua/.
fetch_lua() (
  set -e
  fetch_source lua5.4
  cd apt
  mkdir ../lua
  tar -xf lua5.4_*.orig.tar.gz -C ../lua --strip-components 2 --wildcards '*/src/*'
  rm ../lua/luac.c
)

LUA_COMPILE='clang-19 -O2 -DLUA_USE_POSIX'
# shellcheck disable=SC2034
LUA_TEST="./program '$SOURCE_DIR/tests/system/gcc-samples/workout.lua'"

# The bug's own check runs before Lua's main. The asm keeps clang from running it itself.
slp_bug_as_constructor() {
  sed 's/int main(void) {/__attribute__((constructor)) static void check_levels(void) { __asm__("");/
    s/return \(.*\);/if (\1) __builtin_abort();/' "$SLP_BUG"
}

# make_lua_with_slp_bug LUA FOLDER FILE top|end
make_lua_with_slp_bug() {
  mkdir -p "$2"
  cp -R "$1" "$2/src"
  case $4 in
  top) slp_bug_as_constructor | cat - "$1/$3" ;;
  end) slp_bug_as_constructor | cat "$1/$3" - ;;
  *) fail "the place is top or end, not $4" ;;
  esac >"$2/src/$3"
  (cd "$2" && write_makefile "$LUA_COMPILE" '' && echo 'LDLIBS = -lm' >>Makefile)
}
