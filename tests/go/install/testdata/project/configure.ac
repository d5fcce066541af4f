AC_INIT([user], [1])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([no mpi.h])])
AC_CHECK_FUNC([MPI_Abi_get_version], [], [AC_MSG_ERROR([no MPI 5])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
