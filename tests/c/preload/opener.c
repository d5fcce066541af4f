/* Linked with no MPI, it opens a module that is. With a second argument it first makes a call that chooses the ABI. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int (*ask)(int *, int *) = (int (*)(int *, int *))dlsym(RTLD_DEFAULT, "MPI_Abi_get_version"), major, minor;
    if (argc > 2) ask(&major, &minor);
    void *module = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!module) return fprintf(stderr, "%s\n", dlerror()), 1;
    return ((int (*)(void))dlsym(module, "run"))();
}
