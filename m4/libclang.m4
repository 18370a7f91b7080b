# Finds libclang, which only `bisectctl reduce` needs. Sets LIBCLANG_CFLAGS, LIBCLANG_LIBS and the
# conditional HAVE_LIBCLANG, and adds a line to $bisect_summary.
AC_DEFUN([BISECT_LIBCLANG],
  [bisect_libclang=
   for bisect_config in llvm-config-19 llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-18 llvm-config; do
     bisect_prefix=`$bisect_config --includedir 2>/dev/null` || continue
     test -f "$bisect_prefix/clang-c/Index.h" || continue
     bisect_libclang=`$bisect_config --libdir`
     LIBCLANG_CFLAGS="-isystem $bisect_prefix"
     LIBCLANG_LIBS="-L$bisect_libclang -R$bisect_libclang -lclang"
     break
   done
   AS_IF([test "$bisect_prefix" = /usr/include], [LIBCLANG_CFLAGS=])
   AC_SUBST([LIBCLANG_CFLAGS])
   AC_SUBST([LIBCLANG_LIBS])
   AM_CONDITIONAL([HAVE_LIBCLANG], [test -n "$bisect_libclang"])
   bisect_summary="$bisect_summary
  libclang, for bisectctl reduce: ${bisect_libclang:-none (install libclang-19-dev)}"])
