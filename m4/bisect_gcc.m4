# Finds the GCC to build an adapter for, and adds a line to $bisect_summary. Sets GCC_PLUGIN_INCLUDE,
# GCC_MAJOR and the conditional HAVE_GCC. HAVE_GCC_12 is for the tests, which need that version's bugs.
AC_DEFUN([BISECT_GCC],
  [AC_ARG_WITH([gcc],
     [AS_HELP_STRING([--with-gcc@<:@=PROGRAM@:>@],
        [build the adapter for this GCC, 11 or later (default: gcc-12, if its plugin headers are found)])],
     [], [with_gcc=check])
   AS_CASE([$with_gcc], [yes|check], [bisect_gcc=gcc-12], [bisect_gcc=$with_gcc])
   GCC_PLUGIN_INCLUDE=
   AS_IF([test "$with_gcc" = no],
     [bisect_gcc_result=none],
     [AC_MSG_CHECKING([for the plugin headers of $bisect_gcc])
      bisect_gcc_version=`"$bisect_gcc" -dumpfullversion 2>/dev/null`
      bisect_gcc_include=`"$bisect_gcc" -print-file-name=plugin 2>/dev/null`/include
      AS_CASE([$bisect_gcc_version],
        [[1[1-9].*|[2-9][0-9].*]],
        [test -f "$bisect_gcc_include/gcc-plugin.h" && GCC_PLUGIN_INCLUDE=$bisect_gcc_include])
      AC_MSG_RESULT([${GCC_PLUGIN_INCLUDE:-no}])
      AS_IF([test -n "$GCC_PLUGIN_INCLUDE"],
        [bisect_gcc_result=$bisect_gcc_version],
        [test "$with_gcc" = check],
        [bisect_gcc_result=none],
        [AC_MSG_ERROR([$bisect_gcc is not a GCC 11 or later with plugin headers. On Debian: apt-get install gcc-12-plugin-dev])])])
   bisect_summary="$bisect_summary
  Adapter for GCC: $bisect_gcc_result"
   AC_SUBST([GCC_PLUGIN_INCLUDE])
   AC_SUBST([GCC_MAJOR], [${bisect_gcc_version%%.*}])
   AM_CONDITIONAL([HAVE_GCC], [test -n "$GCC_PLUGIN_INCLUDE"])
   AM_CONDITIONAL([HAVE_GCC_12], [test -n "$GCC_PLUGIN_INCLUDE" && test "$GCC_MAJOR" = 12])])
