# shellcheck shell=bash
# An Autotools project, whose libtool unpacks archives and reads bitcode's symbols with nm.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
files <<'END'
--- configure.ac
AC_INIT([small], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
AM_PROG_AR
LT_INIT
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([LTO hid a missing function])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
--- Makefile.am
noinst_LTLIBRARIES = libtwice.la
libtwice_la_SOURCES = twice.c
lib_LTLIBRARIES = libparts.la
libparts_la_SOURCES = offset.c
libparts_la_LIBADD = libtwice.la
libparts_la_LDFLAGS = -export-symbols-regex '^twice'
bin_PROGRAMS = app
app_SOURCES = main.c
app_LDADD = libparts.la
app_LDFLAGS = -static
END
set_up
autoreconf --install
./configure CC='ingot cc' AR=ingot-ar RANLIB=ingot-ranlib NM=ingot-nm >configured
has 'parse ingot-nm output .* ok' cat configured
make
optimized_across_files ./app
linked_by_ingot app
linked_by_ingot .libs/libparts.so
prints twice llvm-nm-22 -D -j --defined-only .libs/libparts.so
