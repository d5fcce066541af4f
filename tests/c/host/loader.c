/* Knows nothing of MPI. Opens a library privately, as Python does, from a thread that then ends, and calls its run. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static void *open_library(void *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) puts(dlerror());
    return library;
}

int main(int argc, char **argv) {
    pthread_t thread;
    void *library;
    if (argc < 2 || pthread_create(&thread, NULL, open_library, argv[1]) || pthread_join(thread, &library) || !library) return 2;
    int status = ((int (*)(void))dlsym(library, "run"))();
    return status + dlclose(library);
}
