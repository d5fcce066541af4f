// What lets C end the wait for a send that was complete when it started. All such sends share one handle.
#ifndef MPIGO_SENT_H
#define MPIGO_SENT_H

#include "call.h"

enum { MPIGO_STATUS_FIELDS = 4 };

extern __attribute__((visibility("hidden"))) struct mpigo_sent {
    word handle; // 0 until Go has filled in the rest
    word null, status_ignore, status_size;
    struct mpigo_field {
        uint32_t offset;
        int32_t value;
    } status[MPIGO_STATUS_FIELDS];
} mpigo_sent;

#endif
