/* ranks: 2 */
/* Info objects and the inquiries that work at any time, before, during and after MPI. */
#include "../errors/says.h"

#include <pthread.h>
#include <unistd.h>

static int has(MPI_Info info, const char *key, const char *expected) {
    char value[MPI_MAX_INFO_VAL + 1];
    int length = sizeof value, found;
    OK(MPI_Info_get_string(info, key, &length, value, &found));
    return found && !strcmp(value, expected);
}

static void at_any_time(void) {
    char key[MPI_MAX_INFO_KEY], library[MPI_MAX_LIBRARY_VERSION_STRING];
    int count, length = -1, found, version, subversion;
    MPI_Info info, copy;
    MPI_Info_create(&info);
    MPI_Info_set(info, "b", "1");
    MPI_Info_set(info, "a", "");
    MPI_Info_set(info, "b", "22");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "b");
    CHECK(!MPI_Info_get_nkeys(info, &count) && count == 1 && has(info, "a", ""));
    CHECK(!MPI_Info_get_valuelen(info, "b", &length, &found) && !found && length == -1);
    CHECK(!MPI_Info_get_valuelen(copy, "b", &length, &found) && found && length == 2);
    CHECK(!MPI_Info_get_nthkey(copy, 0, key) && !strcmp(key, "b") && has(copy, "b", "22"));
    CHECK(!MPI_Info_free(&info) && !MPI_Info_free(&copy) && copy == MPI_INFO_NULL);

    OK(MPI_Info_create_env(3, (char *[]){"ocean", "-n", "5"}, &info));
    CHECK(has(info, "command", "ocean") && has(info, "argv", "-n 5"));
    MPI_Info_free(&info);
    CHECK(!MPI_Get_version(&version, &subversion) && version == 5 && subversion == 0);
#ifdef MPI_ABI_VERSION /* a vendor's header is older */
    CHECK(version == MPI_VERSION && subversion == MPI_SUBVERSION);
#endif
    CHECK(!MPI_Get_library_version(library, &length) && !strncmp(library, "mpigo ", 6) && length == (int)strlen(library));
}

static void refuse(void) {
    char text[MPI_MAX_INFO_VAL + 2] = "";
    MPI_Info info, environment = MPI_INFO_ENV;
    memset(text, 'x', sizeof text - 1);
    MPI_Info_create(&info);
    SAYS(MPI_ERR_INFO_KEY, "not 1025", MPI_Info_set(info, text, "v"));
    SAYS(MPI_ERR_INFO_KEY, "NULL", MPI_Info_set(info, NULL, "v"));
    SAYS(MPI_ERR_INFO_VALUE, "1025 bytes", MPI_Info_set(info, "k", text));
    SAYS(MPI_ERR_INFO_NOKEY, "no key \"k\"", MPI_Info_delete(info, "k"));
    SAYS(MPI_ERR_ARG, "no key number 0", MPI_Info_get_nthkey(info, 0, text));
    SAYS(MPI_ERR_INFO, "MPI_INFO_NULL", MPI_Info_set(MPI_INFO_NULL, "k", "v"));
    SAYS(MPI_ERR_INFO, "cannot be freed", MPI_Info_free(&environment));
    MPI_Info_free(&info);
}

static void *ask_if_main(void *flag) {
    MPI_Is_thread_main(flag);
    return NULL;
}

int main(int argc, char **argv) {
    char name[MPI_MAX_PROCESSOR_NAME], host[MPI_MAX_PROCESSOR_NAME];
    int level, length, flag;
    pthread_t thread;
    at_any_time();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    return_errors();
    refuse();
    gethostname(host, sizeof host);
    CHECK(!MPI_Get_processor_name(name, &length) && !strcmp(name, host) && length == (int)strlen(host));
    CHECK(has(MPI_INFO_ENV, "command", argv[0]) && has(MPI_INFO_ENV, "maxprocs", "2") && has(MPI_INFO_ENV, "host", host));
    CHECK(has(MPI_INFO_ENV, "thread_level", "MPI_THREAD_SERIALIZED") && !MPI_Query_thread(&level) && level == MPI_THREAD_SERIALIZED);
    CHECK(!MPI_Is_thread_main(&flag) && flag);
    CHECK(!pthread_create(&thread, NULL, ask_if_main, &flag) && !pthread_join(thread, NULL) && !flag);
    finish();
    at_any_time();
    return 0;
}
