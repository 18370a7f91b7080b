# Finds the LLVM versions to build an adapter for. Lists them in LLVM_VERSIONS, and adds a line to
# $bisect_summary.

# _BISECT_LLVM_VERSION(MAJOR): sets LLVM_<MAJOR>_INCLUDE and the conditional HAVE_LLVM_<MAJOR>.
AC_DEFUN([_BISECT_LLVM_VERSION],
  [LLVM_$1_INCLUDE=
   AS_CASE([" $bisect_llvm_wanted "],
     [*" $1 "*],
     [AC_PATH_PROG([LLVM_CONFIG_$1], [llvm-config-$1])
      AS_IF([test -n "$LLVM_CONFIG_$1"], [LLVM_$1_INCLUDE=`"$LLVM_CONFIG_$1" --includedir`])
      AS_IF([test -f "$LLVM_$1_INCLUDE/llvm/Passes/PassBuilder.h"],
        [LLVM_VERSIONS="$LLVM_VERSIONS $1"],
        [test "$with_llvm" = yes],
        [LLVM_$1_INCLUDE=],
        [AC_MSG_ERROR([the headers of LLVM $1 are missing. On Debian: apt-get install llvm-$1-dev])])])
   AC_SUBST([LLVM_$1_INCLUDE])
   AM_CONDITIONAL([HAVE_LLVM_$1], [test -n "$LLVM_$1_INCLUDE"])])

# The build names the versions only here. For a new one, see client/adapters/llvm/base/private_state.h.
m4_define([_BISECT_LLVM_VERSIONS], [14 15 16 17 18 19 20 21 22])

AC_DEFUN([BISECT_LLVM],
  [AC_ARG_WITH([llvm],
     [AS_HELP_STRING([--with-llvm="N..."],
        [build adapters for these LLVM versions (default: those found of ]_BISECT_LLVM_VERSIONS[)])],
     [], [with_llvm=yes])
   AS_CASE([$with_llvm],
     [yes], [bisect_llvm_wanted="_BISECT_LLVM_VERSIONS"],
     [no], [bisect_llvm_wanted=],
     [bisect_llvm_wanted=$with_llvm])
   for bisect_llvm_major in $bisect_llvm_wanted; do
     AS_CASE([" _BISECT_LLVM_VERSIONS "], [*" $bisect_llvm_major "*], [],
       [AC_MSG_ERROR([there is no adapter for LLVM $bisect_llvm_major. Choose from: _BISECT_LLVM_VERSIONS])])
   done
   AC_SUBST([LLVM_VERSIONS], [""])
   m4_foreach_w([bisect_major], _BISECT_LLVM_VERSIONS, [_BISECT_LLVM_VERSION(bisect_major)
])
   bisect_summary="$bisect_summary
  Adapters for LLVM:${LLVM_VERSIONS:- none}"])
