# Checks that collect everything missing, so that one message names all the packages to install.

# BISECT_NEED_MODULE(PREFIX, MODULES, DEBIAN-PACKAGE)
AC_DEFUN([BISECT_NEED_MODULE],
  [PKG_CHECK_MODULES([$1], [$2], [], [bisect_missing="$bisect_missing $3"])])

# BISECT_NEED_PROGRAM(VARIABLE, PROGRAM, DEBIAN-PACKAGE)
AC_DEFUN([BISECT_NEED_PROGRAM],
  [AC_PATH_PROG([$1], [$2])
   AS_IF([test -z "$$1"], [bisect_missing="$bisect_missing $3"])])

# BISECT_NEED_HEADER(HEADER, DEBIAN-PACKAGE)
AC_DEFUN([BISECT_NEED_HEADER],
  [AC_CHECK_HEADER([$1], [], [bisect_missing="$bisect_missing $2"])])

AC_DEFUN([BISECT_STOP_IF_MISSING],
  [AS_IF([test -z "$PKG_CONFIG"], [bisect_missing=" pkgconf$bisect_missing"])
   AS_IF([test -n "$bisect_missing"],
     [AC_MSG_ERROR([needed packages are missing. On Debian: apt-get install$bisect_missing])])])
