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

# The script works Lua out first, and then calls the bug's own check.
# shellcheck disable=SC2034
LUA_TEST="./program -e 'dofile \"$SOURCE_DIR/tests/system/gcc-samples/workout.lua\"' \
  -e 'assert(planted() == 0)'"

# plant_in_file BUG FILE top|end [start]: the bug's `main` becomes a function of FILE, which Lua calls
# `planted`. With `start` it runs before Lua does, and aborts. The asm keeps it from being folded.
plant_in_file() {
  sed 's/int main(void) {/int planted(void) { __asm__("");/' "$1" >planted.c
  case $3 in
  top) cat planted.c "$2" ;;
  end) cat "$2" planted.c ;;
  *) fail "the place is top or end, not $3" ;;
  esac >both.c
  [ -z "${4-}" ] ||
    echo '__attribute__((constructor)) static void start(void) { if (planted()) __builtin_abort(); }' >>both.c
  mv both.c "$2"
  rm planted.c
  sed -i 's/^static int pmain (/int planted(void);\nstatic int call(lua_State *L) { lua_pushinteger(L, planted()); return 1; }\n&/
    s/^  luaL_openlibs(L);/& lua_register(L, "planted", call);/' "$(dirname "$2")/lua.c"
}

# make_lua_with_bug LUA COMPILE-COMMAND BUG FILE top|end [start]: in this folder.
make_lua_with_bug() {
  cp -R "$1" src
  plant_in_file "$3" "src/$4" "$5" "${6-}"
  write_makefile "$2 -DLUA_USE_POSIX" ''
  echo 'LDLIBS = -lm' >>Makefile
}

# add_idle_lua LUA N: links in a copy of Lua that nothing calls. Its static functions keep their names.
add_idle_lua() {
  for original in "$1"/*.c "$1"/*.h; do
    name=$(basename "$original")
    sed -E "s/\\b(lua[A-Z_a-z][A-Za-z0-9_]*|main)\\b([^.]|$)/\\1_$2\\2/g
      s/\\b(lua[A-Z_a-z][A-Za-z0-9_]*)\\.([^h])/\\1_$2.\\2/g
      s/^(#include \"[a-z0-9]*)\\.h\"/\\1_$2.h\"/" "$original" >"src/${name%.*}_$2.${name##*.}"
  done
}

# join_lua_into_one_file: as Lua's own onelua.c does.
join_lua_into_one_file() {
  mv src parts
  mkdir src
  {
    printf '#define %s\n' LUA_CORE LUA_LIB
    printf '#include "../%s"\n' parts/lprefix.h parts/*.c
  } >src/one.c
}
