# Where the units and the sysusers file go. systemd looks in both places under /usr and /usr/local.
AC_DEFUN([BISECT_SYSTEMD_DIRS],
  [AC_ARG_WITH([systemdsystemunitdir],
     [AS_HELP_STRING([--with-systemdsystemunitdir=DIR],
        [install systemd units in DIR @<:@PREFIX/lib/systemd/system@:>@])])
   AS_CASE([$with_systemdsystemunitdir],
     [''|yes], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'],
     [no], [with_systemdsystemunitdir=])
   AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])
   AC_ARG_WITH([sysusersdir],
     [AS_HELP_STRING([--with-sysusersdir=DIR],
        [install the sysusers file in DIR @<:@PREFIX/lib/sysusers.d@:>@])])
   AS_CASE([$with_sysusersdir],
     [''|yes], [with_sysusersdir='${prefix}/lib/sysusers.d'],
     [no], [with_sysusersdir=])
   AC_SUBST([sysusersdir], [$with_sysusersdir])])
