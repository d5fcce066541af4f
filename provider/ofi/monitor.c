// The kernel stops a thread that unmaps watched memory until its event has been read. That thread may be
// Go's collector, with the world stopped, so the reader cannot be a goroutine; and it must not allocate.
#define _GNU_SOURCE
#include "monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Older headers lack these.
enum { USER_MODE_ONLY = 1 };
#define WRITE_PROTECT _IOWR(UFFDIO, 6, uint64_t[3])

static void note(struct monitor *m, uintptr_t start, uintptr_t end) {
    if (m->count == MOST_CHANGES) {
        m->noted[0] = (struct change){0, UINTPTR_MAX};
        return;
    }
    m->noted[m->count] = (struct change){start, end};
    __atomic_store_n(&m->count, m->count + 1, __ATOMIC_RELAXED);
}

static void *read_events(void *argument) {
    struct monitor *m = argument;
    struct pollfd sources[] = {{.fd = m->events, .events = POLLIN}, {.fd = m->stop, .events = POLLIN}};
    while (poll(sources, 2, -1) < 0 || !(sources[1].revents || sources[0].revents & POLLNVAL)) {
        struct uffd_msg event;
        pthread_mutex_lock(&m->lock);
        if (read(m->events, &event, sizeof event) == sizeof event) {
            if (event.event == UFFD_EVENT_REMAP)
                note(m, event.arg.remap.from, event.arg.remap.from + event.arg.remap.len);
            else
                note(m, event.arg.remove.start, event.arg.remove.end);
        }
        pthread_mutex_unlock(&m->lock);
    }
    return NULL;
}

// Without USER_MODE_ONLY it takes privileges. A kernel that knows the flag (5.11) also leaves a parent its pinned pages after a fork.
int mpigo_monitor_start(struct monitor *m) {
    struct uffdio_api api = {.api = UFFD_API, .features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_REMAP};
    m->events = syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | USER_MODE_ONLY);
    if (m->events < 0) return errno;
    m->stop = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&m->lock, NULL);
    int error = m->stop < 0 || ioctl(m->events, UFFDIO_API, &api) ? errno : 0;
    if (!error && !(api.features & UFFD_FEATURE_PAGEFAULT_FLAG_WP)) error = EOPNOTSUPP;
    if (!error) error = pthread_create(&m->thread, NULL, read_events, m);
    if (error) {
        close(m->events);
        close(m->stop);
    }
    return error;
}

// It watches for writes to protected pages, and protects none. So there are events, and never a fault to serve.
int mpigo_monitor_watch(struct monitor *m, uintptr_t start, uintptr_t end) {
    struct uffdio_register request = {.range = {start, end - start}, .mode = UFFDIO_REGISTER_MODE_WP};
    return ioctl(m->events, UFFDIO_REGISTER, &request) ? errno : 0;
}

// The kernel fills only a range that lies in one watched mapping, and stops at the first page that is there already.
int mpigo_monitor_watches(struct monitor *m, uintptr_t start, uintptr_t end) {
    struct uffdio_zeropage request = {.range = {start, end - start}, .mode = UFFDIO_ZEROPAGE_MODE_DONTWAKE};
    return ioctl(m->events, UFFDIO_ZEROPAGE, &request) == 0 || errno == EEXIST;
}

void mpigo_monitor_unwatch(struct monitor *m, uintptr_t start, uintptr_t end) {
    ioctl(m->events, UFFDIO_UNREGISTER, &(struct uffdio_range){start, end - start});
}

// An unmapping is reported afterwards, when another thread may already have been given the address.
// But from before it until its event has been read, the kernel refuses even an empty request with EAGAIN.
int mpigo_monitor_take(struct monitor *m) {
    if (ioctl(m->events, WRITE_PROTECT, (uint64_t[3]){0}) && errno == EAGAIN) return -1;
    pthread_mutex_lock(&m->lock);
    int count = m->count;
    for (int i = 0; i < count; i++) m->taken[i] = m->noted[i];
    __atomic_store_n(&m->count, 0, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&m->lock);
    return count;
}

void mpigo_monitor_stop(struct monitor *m) {
    eventfd_write(m->stop, 1);
    pthread_join(m->thread, NULL);
    close(m->events);
    close(m->stop);
}

// libfabric and UCX hook libc's madvise to empty their own caches, and do so before they pass the call on.
// The kernel refuses it, since the address is odd and so starts no page.
void mpigo_announce_loss(uintptr_t start, uintptr_t end) { madvise((void *)(start | 1), end - (start | 1), MADV_DONTNEED); }
