AC_PREREQ([2.69])
AC_INIT([bisectd], [0.1.0])
AC_CONFIG_SRCDIR([lib/bisect.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

BISECT_NEED_PROGRAM([PROTOC_C], [protoc-c], [protobuf-c-compiler])
BISECT_NEED_MODULE([PROTOBUF_C], [libprotobuf-c >= 1.4], [libprotobuf-c-dev])
BISECT_NEED_MODULE([GRPC], [grpc gpr], [libgrpc-dev])
BISECT_NEED_MODULE([NGHTTP2], [libnghttp2], [libnghttp2-dev])
BISECT_NEED_MODULE([EVENT], [libevent >= 2.1 libevent_pthreads libevent_openssl], [libevent-dev])
BISECT_NEED_MODULE([OPENSSL], [openssl >= 3.0], [libssl-dev])
BISECT_NEED_MODULE([SQLITE], [sqlite3], [libsqlite3-dev])
BISECT_NEED_MODULE([JANSSON], [jansson], [libjansson-dev])
BISECT_NEED_MODULE([GLIB], [glib-2.0 >= 2.74], [libglib2.0-dev])
BISECT_NEED_MODULE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
BISECT_NEED_MODULE([INIH], [inih], [libinih-dev])
BISECT_NEED_MODULE([SYSTEMD], [libsystemd], [libsystemd-dev])
BISECT_NEED_MODULE([ELFUTILS], [libdw libelf], [libdw-dev])
BISECT_NEED_HEADER([uthash.h], [uthash-dev])
BISECT_NEED_HEADER([libiberty/demangle.h], [libiberty-dev])
BISECT_STOP_IF_MISSING

PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit="no (install libcunit1-dev)"])
AM_CONDITIONAL([HAVE_CUNIT], [test "$have_cunit" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

BISECT_SYSTEMD_DIRS

bisect_summary=
BISECT_LLVM
BISECT_GCC
BISECT_LIBCLANG

AC_CONFIG_FILES([Makefile lib/libbisect.pc])
AC_OUTPUT

AC_MSG_NOTICE([
$PACKAGE_STRING will be installed under $prefix.
$bisect_summary
  Other adapters are built when a search meets their compiler and finds its headers.
  Unit tests: $have_cunit
])
