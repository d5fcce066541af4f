#!/bin/sh
# . PREFIX/bin/mpivars.sh [-ofi_internal=0|1]
# Puts this mpigo first for the shell, the loader, man, pkg-config, CMake and Meson.

mpivars_main() {
  mpivars_file=$1
  shift
  # Sourced without arguments, a file sees those of the script that sources it; so others are let be.
  for mpivars_word; do
    case $mpivars_word in
      -ofi_internal | -ofi_internal=1) export MPIGO_PREFER_BUILT_IN=1 ;;
      -ofi_internal=0) export MPIGO_PREFER_BUILT_IN=0 ;;
      -ofi_internal=*) echo "mpivars.sh: $mpivars_word: choose 0 or 1" >&2; return 2 ;;
    esac
  done
  if [ -z "$mpivars_file" ]; then # dash does not tell, but has the file open
    read -r mpivars_pid mpivars_word </proc/self/stat
    mpivars_file=$(readlink "/proc/$mpivars_pid"/fd/* | grep '/mpivars\.sh$' | tail -n 1)
  fi
  mpivars_file=$(readlink -f -- "$mpivars_file")
  if [ ! -x "${mpivars_file%/*}/mpiexec" ]; then
    echo "mpivars.sh: cannot tell where mpigo is; source this file from its place, in bash, zsh or dash" >&2
    return 1
  fi
  export MPI_HOME="${mpivars_file%/bin/*}"
  mpivars_prepend PATH "$MPI_HOME/bin" "${PATH-}"
  mpivars_prepend LD_LIBRARY_PATH "$MPI_HOME/lib" "${LD_LIBRARY_PATH-}"
  mpivars_prepend PKG_CONFIG_PATH "$MPI_HOME/lib/pkgconfig:$MPI_HOME/lib/mpigo/pkgconfig" "${PKG_CONFIG_PATH-}"
  mpivars_prepend MANPATH "$MPI_HOME/share/man" "${MANPATH:-:}" # an empty entry stands for the system's pages
}

mpivars_prepend() {
  case $3: in
    "$2":*) ;;
    ::) export "$1=$2:" ;;
    *) export "$1=$2${3:+:$3}" ;;
  esac
}

case ${0##*/}:${ZSH_EVAL_CONTEXT-} in
  mpivars.sh:*file*) ;;
  mpivars.sh:*)
    echo "Usage: . $0 [-ofi_internal=0|1]"
    echo "Source this file to put mpigo first on your paths. With -ofi_internal=0, a job that asks for"
    echo "libfabric's tcp or shm provider gets the system's libfabric, and not mpigo's own provider."
    exit 2
    ;;
esac
# shellcheck disable=SC3028 # unset in other shells
mpivars_main "${BASH_SOURCE:-${ZSH_VERSION:+$0}}" "$@"
eval "unset -f mpivars_main mpivars_prepend; unset mpivars_file mpivars_word mpivars_pid; return $?"
