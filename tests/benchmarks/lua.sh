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
