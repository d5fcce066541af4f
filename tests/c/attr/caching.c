/* ranks: 2 */
/* Attributes are copied and deleted with their objects. It keeps to MPI 3, for the vendors' headers. */
#include "../errors/says.h"

static char values[] = "abcdef", deleted[16];
static int verdict = MPI_SUCCESS;

static int copy_next(MPI_Comm comm, int key, void *state, void *in, void *out, int *flag) {
    void *seen;
    CHECK(state == &verdict && !MPI_Comm_get_attr(comm, key, &seen, flag) && *flag && seen == in);
    *(char **)out = (char *)in + 1;
    return verdict;
}

static int note(void *value) {
    if (verdict == MPI_SUCCESS) strncat(deleted, value, 1);
    return verdict;
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
    int size;
    (void)key, (void)state;
    OK(MPI_Comm_size(comm, &size));
    return note(value);
}

static int on_type_delete(MPI_Datatype type, int key, void *value, void *state) {
    (void)type, (void)key, (void)state;
    return note(value);
}

static int just_deleted(const char *expected) {
    int same = !strcmp(deleted, expected);
    deleted[0] = 0;
    return same;
}

static void *value_on(MPI_Comm comm, int key) {
    void *value;
    int flag;
    OK(MPI_Comm_get_attr(comm, key, &value, &flag));
    return flag ? value : NULL;
}

static void communicators(void) {
    int next, same, never, saved;
    MPI_Comm comm, copy;
    MPI_Comm_create_keyval(copy_next, on_delete, &next, &verdict);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &same, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &never, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_attr(comm, next, &values[5]);
    CHECK(!MPI_Comm_set_attr(comm, next, &values[0]) && just_deleted("f"));
    MPI_Comm_set_attr(comm, same, &values[2]);
    MPI_Comm_set_attr(comm, never, &values[3]);
    OK(MPI_Comm_dup(comm, &copy));
    CHECK(value_on(copy, next) == &values[1] && value_on(copy, same) == &values[2] && !value_on(copy, never));
    CHECK(!MPI_Comm_free(&copy) && just_deleted("b"));

    verdict = MPI_ERR_QUOTA;
    SAYS(MPI_ERR_QUOTA, "copy callback", MPI_Comm_dup(comm, &copy));
    SAYS(MPI_ERR_QUOTA, "delete callback", MPI_Comm_free(&comm));
    CHECK(copy == MPI_COMM_NULL && value_on(comm, never) == &values[3]);
    verdict = MPI_SUCCESS;

    saved = never; /* a freed key lasts as long as its attributes */
    CHECK(!MPI_Comm_free_keyval(&never) && never == MPI_KEYVAL_INVALID);
    never = saved;
    CHECK(!MPI_Comm_free_keyval(&never) && value_on(comm, saved) == &values[3]);
    CHECK(!MPI_Comm_delete_attr(comm, saved) && just_deleted("d"));
    SAYS(MPI_ERR_KEYVAL, "has been freed", MPI_Comm_delete_attr(comm, saved));
    SAYS(MPI_ERR_KEYVAL, "MPI_KEYVAL_INVALID", MPI_Comm_set_attr(comm, never, NULL));
    SAYS(MPI_ERR_KEYVAL, "not made for a datatype", MPI_Type_set_attr(MPI_INT, same, NULL));
    MPI_Comm_free_keyval(&next);
    MPI_Comm_free_keyval(&same);
    CHECK(!MPI_Comm_free(&comm) && just_deleted("a"));
}

static void datatypes(void) {
    int key, flag;
    void *value;
    MPI_Datatype type;
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, on_type_delete, &key, NULL);
    MPI_Type_set_attr(MPI_INT, key, &values[4]);
    MPI_Type_dup(MPI_INT, &type);
    CHECK(!MPI_Type_get_attr(type, key, &value, &flag) && flag && value == &values[4]);
    CHECK(!MPI_Type_free(&type) && just_deleted("e"));
    CHECK(!MPI_Type_delete_attr(MPI_INT, key) && just_deleted("e"));
    CHECK(!MPI_Type_get_attr(MPI_INT, key, &value, &flag) && !flag);
    OK(MPI_Type_free_keyval(&key));
}

static void deprecated(void) {
    int key, flag;
    void *value;
    MPI_Comm copy;
    MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, &key, NULL);
    MPI_Attr_put(MPI_COMM_WORLD, key, values);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    CHECK(!MPI_Attr_get(copy, key, &value, &flag) && flag && value == values);
    CHECK(!MPI_Attr_delete(MPI_COMM_WORLD, key) && !value_on(MPI_COMM_WORLD, key));
    MPI_Comm_free(&copy);
    OK(MPI_Keyval_free(&key));
}

static int predefined(int key) { return *(int *)value_on(MPI_COMM_WORLD, key); }

static void environment(void) {
    int key = MPI_TAG_UB;
    CHECK(predefined(MPI_TAG_UB) >= 32767 && predefined(MPI_IO) == MPI_ANY_SOURCE && predefined(MPI_HOST) == MPI_PROC_NULL);
    CHECK(predefined(MPI_WTIME_IS_GLOBAL) == 1 && predefined(MPI_APPNUM) == 0 && predefined(MPI_LASTUSEDCODE) >= MPI_ERR_LASTCODE);
    CHECK(!value_on(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE) || predefined(MPI_UNIVERSE_SIZE) >= 2);
    SAYS(MPI_ERR_KEYVAL, "MPI_TAG_UB is predefined", MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL));
    SAYS(MPI_ERR_KEYVAL, "MPI_TAG_UB is predefined", MPI_Comm_free_keyval(&key));
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    communicators();
    datatypes();
    deprecated();
    environment();

    int rank = world_rank(), key;
    for (int i = 0; i < 4; i++) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
        MPI_Comm_set_attr(i == 3 ? MPI_COMM_WORLD : MPI_COMM_SELF, key, &values[i]);
    }
    CHECK(!MPI_Finalize() && just_deleted("cbad"));
    if (rank == 0) puts("ok");
    return 0;
}
