# shellcheck shell=sh
# The programs in tests/miscompiles and tests/undefined, with their right answers.

TAB=$(printf '\t')

# write_mixed_makefile COMPILER FLAGS: for the C and C++ in src/.
write_mixed_makefile() {
  write_makefile "$1" "$2"
  {
    # shellcheck disable=SC2016
    printf '%s\n' 'override OBJECTS = $(addsuffix .o,$(basename $(wildcard src/*.c src/*.cc)))' \
      'CXX = $(CC)' 'CXXFLAGS = $(CFLAGS)' 'LDLIBS = $(if $(wildcard src/*.cc),-lstdc++) -lm'
    cat Makefile
  } >Makefile.new
  mv Makefile.new Makefile
}

# Prints "NAME GROUP PATH COMPILER FLAGS BLAME PASS SYMBOL", with tabs, for each sample and compiler.
sample_table() {
  awk -F '\t' -v OFS='\t' '/^#|^$/ { next }
    { folder = FILENAME; sub(/[^\/]*$/, "", folder) }
    NF > 4 { print $1, $6 "-bugs", folder $1, $2, $3, "compiler", $4, $5; next }
    { for (i = 1; i <= split($2, compilers, ","); i++)
        print $1 ":" compilers[i], $4, folder $1, compilers[i], $3, $4, "-", "-" }' \
    "$MISCOMPILES/causes.tsv" "$SOURCE_DIR/tests/undefined/causes.tsv"
}

# read_sample NAME: sets the variables of its row.
# shellcheck disable=SC2034
read_sample() {
  IFS=$TAB read -r _ _ path compiler flags blame pass symbol <<END
$(sample_table | awk -F '\t' -v name="$1" '$1 == name')
END
  # The C driver compiles both languages.
  compiler=$(echo "$compiler" | sed 's/^g++/gcc/; s/^clang++/clang/')
  case $compiler in
  clang-*) need_clang "${compiler#clang-}" ;;
  *) need_gcc ;;
  esac
}
