#define _GNU_SOURCE
#include "calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

// The oldest interface has all that we call, but only from the newer one does efa use its device's RDMA.
enum { OLDEST_INTERFACE = 1 << 16 | 9, WANTED_INTERFACE = 1 << 16 | 18 };

// Threads that are started meanwhile inherit the full mask, and so take none of the program's signals.
void mpigo_ofi_save(struct surroundings *s) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &s->mask);
    for (int number = 1; number < NSIG; number++) sigaction(number, NULL, &s->actions[number]);
    feholdexcept(&s->arithmetic);
}

void mpigo_ofi_restore(const struct surroundings *s) {
    fesetenv(&s->arithmetic);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != s->actions[number].sa_handler)
            sigaction(number, &s->actions[number], NULL);
    }
    pthread_sigmask(SIG_SETMASK, &s->mask, NULL);
}

const char *mpigo_ofi_load(struct library *l, const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    int found = handle && (l->version = dlsym(handle, "fi_version")) && (l->getinfo = dlsym(handle, "fi_getinfo")) &&
                (l->dupinfo = dlsym(handle, "fi_dupinfo")) && (l->freeinfo = dlsym(handle, "fi_freeinfo")) &&
                (l->fabric = dlsym(handle, "fi_fabric")) && (l->strerror = dlsym(handle, "fi_strerror"));
    return found ? NULL : dlerror();
}

uint32_t mpigo_ofi_version(struct library *l) { return l->version(); }
const char *mpigo_ofi_strerror(struct library *l, int code) { return l->strerror(code); }
struct ofi_info *mpigo_ofi_new_info(struct library *l) { return l->dupinfo(NULL); }
void mpigo_ofi_free_info(struct library *l, struct ofi_info *info) { l->freeinfo(info); }

struct ofi_info *mpigo_ofi_find(struct library *l, const struct ofi_info *hints, uint64_t flags) {
    struct ofi_info *found = NULL;
    uint32_t interface = l->version() >= WANTED_INTERFACE ? WANTED_INTERFACE : OLDEST_INTERFACE;
    return l->getinfo(interface, NULL, NULL, flags, hints, &found) ? NULL : found;
}

int mpigo_ofi_open(struct library *l, struct endpoint *e, struct ofi_info *info, size_t peers, size_t completions) {
    struct ofi_av_attr av = {.type = info->domain_attr->av_type, .count = peers};
    struct ofi_cq_attr cq = {.size = completions, .format = OFI_CQ_FORMAT_MSG};
    int error = l->fabric(info->fabric_attr, &e->fabric, NULL);
    if (!error) error = e->fabric->ops->domain(e->fabric, info, &e->domain, NULL);
    if (!error) error = e->domain->ops->av_open(e->domain, &av, &e->av, NULL);
    if (!error) error = e->domain->ops->cq_open(e->domain, &cq, &e->cq, NULL);
    if (!error) error = e->domain->ops->endpoint(e->domain, info, &e->ep, NULL);
    if (!error) error = e->ep->fid.ops->bind(e->ep, e->av, 0);
    if (!error) error = e->ep->fid.ops->bind(e->ep, e->cq, OFI_SEND | OFI_RECV);
    if (!error) error = e->ep->fid.ops->control(e->ep, OFI_ENABLE, NULL);
    return error;
}

void mpigo_ofi_close(void *object) {
    if (object) ((struct ofi_fid *)object)->ops->close(object);
}

// An endpoint outlives MPI_Finalize, for later sessions, yet some providers leave files behind
// unless it is closed. This is the one that MPI is not using.
static struct endpoint *idle;
static pid_t owner;

static void close_idle(void) {
    struct endpoint *e = __atomic_exchange_n(&idle, NULL, __ATOMIC_ACQUIRE);
    if (e && getpid() == owner) mpigo_ofi_close(e->ep);
}

void mpigo_ofi_close_at_exit(struct endpoint *e) {
    __atomic_store_n(&idle, e, __ATOMIC_RELEASE);
    if (e && !__atomic_exchange_n(&owner, getpid(), __ATOMIC_RELAXED)) atexit(close_idle);
}

int mpigo_ofi_name(struct endpoint *e, void *address, size_t *length) { return e->ep->cm->getname(e->ep, address, length); }

int mpigo_ofi_insert(struct endpoint *e, const void *address, uint64_t *handle) {
    int inserted = e->av->ops->insert(e->av, address, 1, handle, 0, NULL);
    return inserted == 1 ? 0 : inserted < 0 ? inserted : -EINVAL;
}

int mpigo_ofi_register(struct endpoint *e, uintptr_t start, size_t length, uint64_t access, uint64_t key, int bind, struct ofi_fid_mr **mr) {
    int error = e->domain->mr->reg(e->domain, (void *)start, length, access, 0, key, 0, mr, NULL);
    if (error || !bind) return error;
    error = (*mr)->fid.ops->bind(*mr, e->ep, 0);
    if (!error) error = (*mr)->fid.ops->control(*mr, OFI_ENABLE, NULL);
    if (error) mpigo_ofi_close(*mr);
    return error;
}

static void *message_in(uintptr_t buffer) { return (char *)buffer + CONTEXT_SIZE; }

// One crossing posts the receive buffers that have been emptied and reads the completions.
ssize_t mpigo_ofi_poll(struct endpoint *e) {
    while (e->unposted_count > 0) {
        uintptr_t buffer = e->unposted[e->unposted_count - 1];
        ssize_t error = e->ep->msg->recv(e->ep, message_in(buffer), e->message_size, e->desc, OFI_ADDR_UNSPEC, (void *)buffer);
        if (error == -EAGAIN) break;
        if (error) return error;
        e->unposted_count--;
    }
    ssize_t count = e->cq->ops->read(e->cq, e->completed, BATCH);
    if (count == -OFI_EAVAIL) {
        e->failed = (struct ofi_cq_err_entry){0};
        count = e->cq->ops->readerr(e->cq, &e->failed, 0);
        if (count > 0) return -OFI_EAVAIL;
    }
    return count == -EAGAIN || count == -EINTR ? 0 : count;
}

ssize_t mpigo_ofi_inject(struct endpoint *e, uintptr_t buffer, size_t length, uint64_t to) {
    return e->ep->msg->inject(e->ep, message_in(buffer), length, to);
}

ssize_t mpigo_ofi_send(struct endpoint *e, uintptr_t buffer, size_t length, uint64_t to) {
    return e->ep->msg->send(e->ep, message_in(buffer), length, e->desc, to, (void *)buffer);
}

// Unlike a plain send, this completes only when the message no longer depends on this process.
ssize_t mpigo_ofi_transmit(struct endpoint *e, uintptr_t buffer, size_t length, uint64_t to) {
    struct iovec piece = {message_in(buffer), length};
    struct ofi_msg message = {.msg_iov = &piece, .desc = &e->desc, .iov_count = 1, .addr = to, .context = (void *)buffer};
    return e->ep->msg->sendmsg(e->ep, &message, OFI_COMPLETION | OFI_TRANSMIT_COMPLETE);
}

ssize_t mpigo_ofi_read(struct endpoint *e, uintptr_t context, uintptr_t into, size_t length, void *desc, uint64_t from, uint64_t address, uint64_t key) {
    return e->ep->rma->read(e->ep, (void *)into, length, desc, from, address, key, (void *)context);
}

ssize_t mpigo_ofi_write(struct endpoint *e, uintptr_t context, uintptr_t from, size_t length, uint64_t to, uint64_t address, uint64_t key) {
    return e->ep->rma->write(e->ep, (void *)from, length, e->desc, to, address, key, (void *)context);
}

ssize_t mpigo_ofi_inject_write(struct endpoint *e, uintptr_t from, size_t length, uint64_t to, uint64_t address, uint64_t key) {
    return e->ep->rma->inject(e->ep, (void *)from, length, to, address, key);
}
