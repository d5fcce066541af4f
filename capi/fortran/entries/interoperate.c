// What Fortran alone has, and the conversions that vendors' C programs call. Our mpi.h has those inline.
#include "entries.h"

#include <string.h>

#define C_EXPORT(body, name) EXPORT(body, PMPI_##name); EXPORT_WEAK(body, MPI_##name)

#define CONVERSIONS(name, type) \
    static word name##_f2c(int handle) { return prepare(), c_handle(type, (word)&handle); } \
    static int name##_c2f(word handle) { return prepare(), fortran_handle(type, handle); } \
    C_EXPORT(name##_f2c, name##_f2c); \
    C_EXPORT(name##_c2f, name##_c2f)

CONVERSIONS(Comm, MPIGO_COMM);
CONVERSIONS(Errhandler, MPIGO_ERRHANDLER);
CONVERSIONS(File, MPIGO_FILE);
CONVERSIONS(Group, MPIGO_GROUP);
CONVERSIONS(Info, MPIGO_INFO);
CONVERSIONS(Message, MPIGO_MESSAGE);
CONVERSIONS(Op, MPIGO_OP);
CONVERSIONS(Request, MPIGO_REQUEST);
CONVERSIONS(Session, MPIGO_SESSION);
CONVERSIONS(Type, MPIGO_DATATYPE);
CONVERSIONS(Win, MPIGO_WIN);

static int is_status(word address) { return address && c_status(address) != mpigo_dialect.status_ignore; }

// All three forms of a status are laid out alike.
static int copy_status(const char *procedure, word from, word to) {
    prepare();
    if (!is_status(from) || !is_status(to)) return mpigo_refuse(procedure, "a status is NULL or MPI_STATUS_IGNORE");
    memmove((void *)to, (void *)from, mpigo_dialect.status_size);
    return 0;
}

#define STATUS_CONVERSION(name) \
    static int name(word from, word to) { return copy_status("MPI_" #name, from, to); } \
    C_EXPORT(name, name)

STATUS_CONVERSION(Status_c2f);
STATUS_CONVERSION(Status_f2c);
STATUS_CONVERSION(Status_c2f08);
STATUS_CONVERSION(Status_f082c);
STATUS_CONVERSION(Status_f2f08);
STATUS_CONVERSION(Status_f082f);

static void status_to_type(word from, word to, word ierror) { store_error(ierror, MPI_Status_f2f08(from, to)); }
LEGACY(status_to_type, status_f2f08, STATUS_F2F08);
MODERN(status_to_type, status_f2f08_f08);

static void status_to_array(word from, word to, word ierror) { store_error(ierror, MPI_Status_f082f(from, to)); }
LEGACY(status_to_array, status_f082f, STATUS_F082F);
MODERN(status_to_array, status_f082f_f08);

// The call itself keeps the compiler from holding the buffer in a register.
static void sync_register(word buffer) {}
LEGACY(sync_register, f_sync_reg, F_SYNC_REG);
MODERN(sync_register, f_sync_reg_f08ts);
