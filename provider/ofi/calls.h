// libfabric's calls are pointers in tables, which Go cannot call. These make them, and no decisions.
#include "abi.h"

#include <fenv.h>
#include <signal.h>

struct library {
    uint32_t (*version)(void);
    int (*getinfo)(uint32_t version, const char *node, const char *service, uint64_t flags, const struct ofi_info *hints, struct ofi_info **found);
    struct ofi_info *(*dupinfo)(const struct ofi_info *);
    void (*freeinfo)(struct ofi_info *);
    int (*fabric)(struct ofi_fabric_attr *, struct ofi_fid_fabric **, void *context);
    const char *(*strerror)(int);
};

// What libfabric and the libraries beneath it must not change in the program.
struct surroundings {
    struct sigaction actions[NSIG];
    sigset_t mask;
    fenv_t arithmetic;
};

enum { RECEIVES = 32, BATCH = 16, CONTEXT_SIZE = 64 };

// A buffer is the address of a context of CONTEXT_SIZE bytes, with the message right after it.
struct endpoint {
    struct ofi_fid_fabric *fabric;
    struct ofi_fid_domain *domain;
    struct ofi_fid_av *av;
    struct ofi_fid_cq *cq;
    struct ofi_fid_ep *ep;
    void *desc; // of the buffers, if they have to be registered
    size_t message_size;
    int unposted_count;
    uintptr_t unposted[RECEIVES];
    struct ofi_cq_msg_entry completed[BATCH];
    struct ofi_cq_err_entry failed;
};

void mpigo_ofi_save(struct surroundings *);
void mpigo_ofi_restore(const struct surroundings *);

const char *mpigo_ofi_load(struct library *, const char *path);
uint32_t mpigo_ofi_version(struct library *);
const char *mpigo_ofi_strerror(struct library *, int code);
struct ofi_info *mpigo_ofi_new_info(struct library *);
void mpigo_ofi_free_info(struct library *, struct ofi_info *);
struct ofi_info *mpigo_ofi_find(struct library *, const struct ofi_info *hints, uint64_t flags);

int mpigo_ofi_open(struct library *, struct endpoint *, struct ofi_info *, size_t peers, size_t completions);
void mpigo_ofi_close(void *object);
void mpigo_ofi_close_at_exit(struct endpoint *);
int mpigo_ofi_name(struct endpoint *, void *address, size_t *length);
int mpigo_ofi_insert(struct endpoint *, const void *address, uint64_t *handle);
int mpigo_ofi_register(struct endpoint *, uintptr_t start, size_t length, uint64_t access, uint64_t key, int bind, struct ofi_fid_mr **);

ssize_t mpigo_ofi_poll(struct endpoint *);
ssize_t mpigo_ofi_inject(struct endpoint *, uintptr_t buffer, size_t length, uint64_t to);
ssize_t mpigo_ofi_send(struct endpoint *, uintptr_t buffer, size_t length, uint64_t to);
ssize_t mpigo_ofi_transmit(struct endpoint *, uintptr_t buffer, size_t length, uint64_t to);
ssize_t mpigo_ofi_read(struct endpoint *, uintptr_t context, uintptr_t into, size_t length, void *desc, uint64_t from, uint64_t address, uint64_t key);
ssize_t mpigo_ofi_write(struct endpoint *, uintptr_t context, uintptr_t from, size_t length, uint64_t to, uint64_t address, uint64_t key);
ssize_t mpigo_ofi_inject_write(struct endpoint *, uintptr_t from, size_t length, uint64_t to, uint64_t address, uint64_t key);
