// C functions that stand for Fortran callbacks, and the callbacks that Fortran predefines.
// Those of attributes need none: Go knows the language of a key.
#include "entries.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef void fortran_procedure(word, word, word, word, word, word, word);
#define CALL(function, a, b, c, d, e, f, g) \
    ((fortran_procedure *)(function))((word)(a), (word)(b), (word)(c), (word)(d), (word)(e), (word)(f), (word)(g))

// Operations and error handlers get pointers in C too, and a Fortran handle is the low half of the C one, so the
// Fortran procedure serves as it is. Only Open MPI's predefined handles need converting. These callbacks
// have no extra state, so each distinct procedure then gets a relay of its own.
enum { RELAYS = 128 };
static struct relay {
    word function;
    enum mpigo_handle_type type;
} relays[RELAYS];

static __attribute__((noinline)) void relay(word a, word b, word c, word d, const struct relay *r) {
    int is_operation = r->type == MPIGO_DATATYPE, handle = fortran_handle(r->type, WIDE(is_operation ? d : a));
    if (is_operation) CALL(r->function, a, b, c, &handle, 0, 0, 0);
    else CALL(r->function, &handle, b, 0, 0, 0, 0, 0);
}

// Each is numbered by three octal digits.
#define EIGHT(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n) \
    EIGHT(each, n##0) EIGHT(each, n##1) EIGHT(each, n##2) EIGHT(each, n##3) EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
#define DEFINE_RELAY(n) static void relay_##n(word a, word b, word c, word d) { relay(a, b, c, d, &relays[n]); }
#define NAME_RELAY(n) relay_##n,
SIXTY_FOUR(DEFINE_RELAY, 00)
SIXTY_FOUR(DEFINE_RELAY, 01)
static void (*const relay_functions[RELAYS])(word, word, word, word) = {SIXTY_FOUR(NAME_RELAY, 00) SIXTY_FOUR(NAME_RELAY, 01)};

static word relayed(enum mpigo_handle_type type, word function) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!mpigo_dialect.indexed) return function;
    pthread_mutex_lock(&lock);
    int i = 0;
    while (i < RELAYS && relays[i].function && (relays[i].function != function || relays[i].type != type)) i++;
    if (i == RELAYS) {
        fprintf(stderr, "mpigo: a Fortran program built for Open MPI may use %d distinct procedures as operations and "
                        "error handlers; rebuild it with mpigo's mpifort\n", RELAYS);
        _Exit(1);
    }
    if (!relays[i].function) relays[i] = (struct relay){function, type};
    pthread_mutex_unlock(&lock);
    return (word)relay_functions[i];
}

word c_operation(word function) { return relayed(MPIGO_DATATYPE, function); }
word c_errhandler(enum mpigo_handle_type type, word function) { return relayed(type, function); }

// The three callbacks of a generalized request or a data representation, as C's extra state.
struct closure {
    word functions[3];
    word extra_state, *variable;
};

word c_closure(word first, word second, word third, word extra_state) {
    struct closure *c = allocate(sizeof *c);
    *c = (struct closure){{first, second, third}, WIDE(extra_state), (word *)extra_state};
    return (word)c;
}

// By the standard the value is kept. Other MPIs keep the variable, and programs count on a request's
// callbacks changing it, so they get the variable for as long as it holds the value.
static int call_for_request(word closure, int which, word argument) {
    struct closure *c = (struct closure *)closure;
    word *state = *c->variable == c->extra_state ? c->variable : &c->extra_state;
    int ierror = 0;
    CALL(c->functions[which], state, argument ? argument : (word)&ierror, &ierror, 0, 0, 0, 0);
    c->extra_state = *state;
    return ierror;
}

int call_query_fn(word closure, word status) { return call_for_request(closure, 0, status); }

int call_free_fn(word closure) {
    int ierror = call_for_request(closure, 1, 0);
    free((void *)closure);
    return ierror;
}

int call_cancel_fn(word closure, int complete) {
    int logical = complete != 0;
    return call_for_request(closure, 2, (word)&logical);
}

// The count is an int or an MPI_Count; either starts at its address.
static int convert(int which, word user, word datatype, word count, word file, word position, struct closure *c) {
    int ierror = 0, handle = fortran_handle(MPIGO_DATATYPE, datatype);
    CALL(c->functions[which], user, &handle, &count, file, &position, &c->extra_state, &ierror);
    return ierror;
}

static int call_read_fn(word user, word datatype, word count, word file, word position, struct closure *c) {
    return convert(0, user, datatype, count, file, position, c);
}

static int call_write_fn(word user, word datatype, word count, word file, word position, struct closure *c) {
    return convert(1, user, datatype, count, file, position, c);
}

word c_conversion(word function, enum direction direction) {
    if (is_at(mpigo_sentinels.no_conversion, function) || is_at(mpigo_sentinels.no_conversion_large, function)) return 0;
    return direction == INCOMING ? (word)call_read_fn : (word)call_write_fn;
}

int call_extent_fn(word datatype, word extent, word closure) {
    struct closure *c = (struct closure *)closure;
    int ierror = 0, handle = fortran_handle(MPIGO_DATATYPE, datatype);
    CALL(c->functions[2], &handle, extent, &c->extra_state, &ierror, 0, 0, 0);
    return ierror;
}

static void copy_nothing(word object, word key, word extra, word in, word out, int *flag, int *ierror) { *flag = *ierror = 0; }
static void delete_nothing(word object, word key, word value, word extra, int *ierror) { *ierror = 0; }

static void copy_address(word object, word key, word extra, word *in, word *out, int *flag, int *ierror) {
    *out = *in, *flag = 1, *ierror = 0;
}

static void copy_integer(word object, word key, word extra, int *in, int *out, int *flag, int *ierror) {
    *out = *in, *flag = 1, *ierror = 0;
}

static void convert_nothing(word user, word datatype, word count, word file, word position, word extra, int *ierror) { *ierror = 0; }

SPELLINGS(copy_nothing, null_copy_fn, NULL_COPY_FN);
SPELLINGS(copy_nothing, comm_null_copy_fn, COMM_NULL_COPY_FN);
SPELLINGS(copy_nothing, type_null_copy_fn, TYPE_NULL_COPY_FN);
SPELLINGS(copy_nothing, win_null_copy_fn, WIN_NULL_COPY_FN);
SPELLINGS(delete_nothing, null_delete_fn, NULL_DELETE_FN);
SPELLINGS(delete_nothing, comm_null_delete_fn, COMM_NULL_DELETE_FN);
SPELLINGS(delete_nothing, type_null_delete_fn, TYPE_NULL_DELETE_FN);
SPELLINGS(delete_nothing, win_null_delete_fn, WIN_NULL_DELETE_FN);
SPELLINGS(copy_integer, dup_fn, DUP_FN);
SPELLINGS(copy_address, comm_dup_fn, COMM_DUP_FN);
SPELLINGS(copy_address, type_dup_fn, TYPE_DUP_FN);
SPELLINGS(copy_address, win_dup_fn, WIN_DUP_FN);
SPELLINGS(convert_nothing, conversion_fn_null, CONVERSION_FN_NULL);
SPELLINGS(convert_nothing, conversion_fn_null_c, CONVERSION_FN_NULL_C);
