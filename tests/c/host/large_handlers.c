/* ranks: 1 */
/* Handlers that use 200 KB of stack with SA_ONSTACK, and 2 MB without, interrupt calls and the collector, and harm
   neither. The runtime itself sends no signal. */
#include "process.h"
#include <sys/time.h>

static volatile sig_atomic_t ticks, preemptions, room;

static void on_tick(int number) {
    volatile char scratch[room];
    for (size_t i = 0; i < sizeof scratch; i += room / 10000) scratch[i] = (char)number;
    ticks = ticks + 1;
}

static void on_preemption(int number) { preemptions = number; }

int main(void) {
    signal(SIGURG, on_preemption);
    MPI_Init(NULL, NULL);
    for (int on_stack = 0; on_stack < 2; on_stack++) {
        struct sigaction action = {.sa_handler = on_tick, .sa_flags = on_stack ? SA_ONSTACK : 0};
        room = on_stack ? 200000 : 2000000;
        struct itimerval often = {{0, 1000}, {0, 1000}}, never = {{0, 0}, {0, 0}};
        CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &often, NULL) == 0);
        for (ticks = 0; ticks < 200;) {
            make_garbage(50000);
            CHECK(echo(on_stack, 0) == on_stack);
        }
        CHECK(setitimer(ITIMER_REAL, &never, NULL) == 0);
    }
    CHECK(!preemptions);
    return finish();
}
