// Handles, indices and strings, from Fortran to C and back.
#include "entries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory) return memory;
    fprintf(stderr, "mpigo: out of memory: the arguments of a Fortran call need %zu bytes\n", bytes);
    _Exit(1);
}

static word *take(struct scratch *s, size_t words) {
    if (words <= sizeof s->room / sizeof *s->room - s->used) return s->room + (s->used += words) - words;
    word *block = allocate((words + 1) * sizeof(word));
    block[0] = (word)s->blocks;
    s->blocks = block;
    return block + 1;
}

void close_scratch(struct scratch *s) {
    for (void *next; s->blocks; s->blocks = next) {
        next = *(void **)s->blocks;
        free(s->blocks);
    }
}

int fortran_handle(enum mpigo_handle_type type, word handle) {
    if (handle < mpigo_dialect.first_user_handle || handle > UINT32_MAX)
        for (word i = 0; i < mpigo_dialect.indexed; i++)
            if (mpigo_dialect.handles[type][i] == handle) return (int)i;
    return (int)handle;
}

word c_handles(struct scratch *s, enum mpigo_handle_type type, word address, long count) {
    if (mpigo_dialect.abi == MPIGO_MPICH || count <= 0) return address;
    word *handles = take(s, count);
    for (long i = 0; i < count; i++) handles[i] = c_handle(type, address + i * sizeof(int));
    return (word)handles;
}

void store_handles(enum mpigo_handle_type type, word address, word handles, long count) {
    if (handles == address) return;
    for (long i = 0; i < count; i++) ((int *)address)[i] = fortran_handle(type, ((word *)handles)[i]);
}

word c_addresses(struct scratch *s, word integers, long count) {
    word *addresses = take(s, count > 0 ? count : 0);
    for (long i = 0; i < count; i++) addresses[i] = ((int *)integers)[i];
    return (word)addresses;
}

// In MPICH a predefined key is odd in C, and one more in Fortran.
int c_keyval(word address) {
    int key = INTEGER(address), type = key & ~0xff;
    return mpigo_dialect.abi == MPIGO_MPICH && (type == 0x64400000 || type == 0x66000000) ? (key - 1) | 1 : key;
}

void count_from_one(word indices, int count) {
    for (int i = 0; i < count; i++) ((int *)indices)[i] += ((int *)indices)[i] >= 0;
}

word c_string(struct scratch *s, word address, int length, enum blanks blanks) {
    const char *text = (const char *)address;
    while (length > 0 && text[length - 1] == ' ') length--;
    while (blanks == STRIP_LEADING && length > 0 && *text == ' ') text++, length--;
    char *string = (char *)take(s, length / sizeof(word) + 1);
    memcpy(string, text, length);
    string[length] = 0;
    return (word)string;
}

// C may write as much as its limit allows, however short the Fortran variable. Where it writes nothing,
// as for a missing key, the variable must stay as it is.
enum { LONGEST_STRING = 8192 };
static const char unwritten[] = "\377";

word string_room(struct scratch *s, int length) {
    return (word)strcpy((char *)take(s, (length + LONGEST_STRING) / sizeof(word) + 1), unwritten);
}

void store_string(word address, int length, word string) {
    if (strcmp((char *)string, unwritten) == 0) return;
    size_t used = strnlen((char *)string, length);
    memcpy((char *)address, (char *)string, used);
    memset((char *)address + used, ' ', length - used);
}

// The list ends with NULL. Its strings lie step bytes apart.
static word string_list(struct scratch *s, word address, int length, int count, long step) {
    word *list = take(s, count + 1);
    for (int i = 0; i < count; i++) list[i] = c_string(s, address + i * step, length, STRIP_LEADING);
    list[count] = 0;
    return (word)list;
}

word c_strings(struct scratch *s, word address, int length, int count) {
    return string_list(s, address, length, count > 0 ? count : 0, length);
}

static int is_blank(word address, int length) {
    while (length > 0 && ((char *)address)[length - 1] == ' ') length--;
    return length == 0;
}

static word up_to_blank(struct scratch *s, word address, int length, long step) {
    int count = 0;
    while (!is_blank(address + count * step, length)) count++;
    return string_list(s, address, length, count, step);
}

word c_argv(struct scratch *s, word address, int length) {
    return is_at(mpigo_sentinels.argv, address) ? 0 : up_to_blank(s, address, length, length);
}

// The arguments of command i are row i of a matrix with count rows.
word c_argvs(struct scratch *s, word address, int length, int count) {
    if (is_at(mpigo_sentinels.argvs, address) || count <= 0) return 0;
    word *lists = take(s, count);
    for (int i = 0; i < count; i++) lists[i] = up_to_blank(s, address + (long)i * length, length, (long)count * length);
    return (word)lists;
}
