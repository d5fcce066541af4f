// The removed C++ bindings, from a vendor's library: the callbacks and exceptions that pass through its C library.
#include "check.h"

static int deleted, handled, state;
static MPI_Comm erring_comm;
static MPI_Win erring_win;

static void add(const void *in, void *inout, int length, const MPI::Datatype &type) {
    CHECK(type == MPI::INT);
    for (int i = 0; i < length; i++) ((int *)inout)[i] += ((const int *)in)[i];
}

static void operations() {
    int values[2] = {1, 2}, sums[2];
    MPI::Op op;
    op.Init(add, true);
    MPI::COMM_WORLD.Allreduce(values, sums, 2, MPI::INT, op);
    CHECK(sums[0] == 2 && sums[1] == 4);
    op.Free();
}

static int copy_next(const MPI::Comm &comm, int, void *extra, void *in, void *out, bool &keep) {
    CHECK(extra == &state && comm.Get_size() == 2);
    *(char **)out = (char *)in + 1;
    keep = true;
    return MPI::SUCCESS;
}

// The vendors differ on whether the value is const.
template <class Value> static int copy_nothing(const MPI::Datatype &, int, void *, Value *, void *, bool &keep) {
    return keep = false, MPI::SUCCESS;
}

template <class Object> static int count_deletion(Object &, int, void *value, void *extra) {
    CHECK(extra == &state);
    deleted += *(char *)value;
    return MPI::SUCCESS;
}

static void attributes() {
    static char values[] = {1, 10, 100};
    int key = MPI::Comm::Create_keyval(copy_next, count_deletion<MPI::Comm>, &state);
    MPI::Intracomm first = MPI::COMM_WORLD.Dup();
    first.Set_attr(key, values);
    MPI::Intracomm second = first.Dup();
    char *copied;
    CHECK(second.Get_attr(key, &copied) && copied == values + 1);
    first.Free();
    second.Free();
    MPI::Comm::Free_keyval(key);

    key = MPI::Datatype::Create_keyval((MPI::Datatype::Copy_attr_function *)copy_nothing, count_deletion<MPI::Datatype>, &state);
    MPI::Datatype pair = MPI::INT.Create_contiguous(2);
    pair.Set_attr(key, values + 2);
    pair.Free();
    CHECK(deleted == 111);
}

static void on_comm(MPI::Comm &comm, int *code, ...) { handled = *code, erring_comm = comm; }
static void on_win(MPI::Win &win, int *code, ...) { handled = *code, erring_win = win; }
static void on_file(MPI::File &, int *code, ...) { handled = *code; }

// The C calls show the handlers alone: MPICH's C++ calls would invoke them a second time.
static void handlers() {
    MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
    MPI::Errhandler handler = MPI::Comm::Create_errhandler(on_comm);
    comm.Set_errhandler(handler);
    handler.Free();
    MPI_Send(&state, 1, MPI_INT, 99, 0, comm);
    CHECK(handled == MPI_ERR_RANK && erring_comm == (MPI_Comm)comm);

    MPI::Win win = MPI::Win::Create(&state, sizeof state, 1, MPI::INFO_NULL, comm);
    win.Set_errhandler(MPI::Win::Create_errhandler(on_win));
    MPI_Win_call_errhandler(win, MPI_ERR_OTHER);
    CHECK(handled == MPI_ERR_OTHER && erring_win == (MPI_Win)win);
    win.Free();

    MPI::File file = MPI::File::Open(comm, "scratch", MPI::MODE_CREATE | MPI::MODE_RDWR | MPI::MODE_DELETE_ON_CLOSE, MPI::INFO_NULL);
    file.Set_errhandler(MPI::File::Create_errhandler(on_file));
    MPI_File_call_errhandler(file, MPI_ERR_IO);
    CHECK(handled == MPI_ERR_IO);
    file.Close();
    comm.Free();
}

static void exceptions() {
    int thrown = MPI_SUCCESS;
    MPI::COMM_WORLD.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
    try {
        MPI::COMM_WORLD.Send(&state, 1, MPI::INT, 99, 0);
    } catch (MPI::Exception &e) {
        thrown = e.Get_error_class();
    }
#if defined(OPEN_MPI) && !OMPI_HAVE_CXX_EXCEPTION_SUPPORT // built so, its handler only keeps the code
    thrown = MPI::mpi_errno;
#endif
    CHECK(thrown == MPI_ERR_RANK);
}

int main(int argc, char **argv) {
    MPI::Init(argc, argv);
    operations();
    attributes();
    handlers();
    exceptions();
    return finish();
}
