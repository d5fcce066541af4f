// A thread that hears from the kernel whenever watched memory loses its pages.
#include <pthread.h>
#include <stdint.h>

enum { MOST_CHANGES = 64 };

struct change {
    uintptr_t start, end;
};

// The thread holds the lock from before it reads an event, which lets the culprit go on, until it has noted it.
struct monitor {
    int events, stop;
    pthread_t thread;
    pthread_mutex_t lock;
    uint32_t count; // of noted; may be read without the lock, as a hint
    struct change noted[MOST_CHANGES], taken[MOST_CHANGES];
};

// These two return 0 or an errno.
int mpigo_monitor_start(struct monitor *);
int mpigo_monitor_watch(struct monitor *, uintptr_t start, uintptr_t end);
int mpigo_monitor_watches(struct monitor *, uintptr_t start, uintptr_t end); // 0 or 1
void mpigo_monitor_unwatch(struct monitor *, uintptr_t start, uintptr_t end);
// Moves the changes that have been noted to taken, and returns their number; or -1 if one is under way.
int mpigo_monitor_take(struct monitor *);
void mpigo_monitor_stop(struct monitor *);

void mpigo_announce_loss(uintptr_t start, uintptr_t end);
