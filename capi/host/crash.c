// Prints a backtrace when the process is about to die of a fault. All that could fault again or
// hang in a damaged process is left to children, so that it still dies by the first signal.
#define _GNU_SOURCE
#include "runtime.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 48, PATIENCE_SECONDS = 5 };

// Filled by a child that shares this memory. Each frame is an address within an instruction.
static word frames[MOST_FRAMES + 1];
static volatile int depth;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused) {
    int interrupted;
    word address = _Unwind_GetIPInfo(context, &interrupted);
    if (!depth && !interrupted) return _URC_NO_REASON; // still in the handler
    if (!address || depth == MOST_FRAMES) return _URC_END_OF_STACK;
    frames[depth++] = address - !interrupted;
    return _URC_NO_REASON;
}

// Where the stack cannot be followed out of the library, the call's own record gives the last frame.
static void collect_frames(void *unused) {
    _Unwind_Backtrace(note_frame, NULL);
    if (!depth || !mpigo_current_call || !mpigo_is_own_code((void *)frames[depth - 1])) return;
    word caller = (word)mpigo_caller_of(mpigo_current_call);
    if (caller) frames[depth++] = caller - 1;
}

static void run_symbolizer(void *heading) {
    static char words[MOST_FRAMES + 2][24], command[PATH_MAX + 16];
    char *argv[MOST_FRAMES + 8] = {"mpigo", "symbolize", "--heading", heading, "--process", words[0]};
    snprintf(words[0], sizeof *words, "%d", getppid());
    for (int i = 0; i < depth; i++) snprintf(argv[6 + i] = words[1 + i], sizeof *words, "%#lx", (unsigned long)frames[i]);
    Dl_info library;
    if (dladdr(frames, &library) && realpath(library.dli_fname, command)) {
        strcpy(strrchr(command, '/'), "/../bin/mpigo");
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execve(command, argv, (char *[]){NULL});
    }
    _exit(1);
}

static void print_plainly(void *heading) {
    static char text[MOST_FRAMES * 256];
    int length = snprintf(text, sizeof text, "%s\n", (char *)heading);
    for (int i = 0; i < depth; i++) {
        Dl_info found = {.dli_fname = "?"};
        dladdr((void *)frames[i], &found);
        length += snprintf(text + length, sizeof text - length, "  #%-2d %.80s (%.120s+%#lx)\n", i, found.dli_sname ? found.dli_sname : "?",
                           found.dli_fname, (unsigned long)(frames[i] - (word)found.dli_fbase));
    }
    if (write(STDERR_FILENO, text, length) < 0) _exit(1);
}

static __attribute__((noinline, noreturn)) void be_child(void (*work)(void *), void *argument) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM};
    sigset_t others;
    sigfillset(&others);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        signal(fatal[i], _exit); // quietly, with no core of its own
        sigdelset(&others, fatal[i]);
    }
    sigprocmask(SIG_SETMASK, &others, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(PATIENCE_SECONDS);
    work(argument);
    _exit(0);
}

// Runs work in a child on this very stack, and tells whether it went well.
static __attribute__((noinline)) int in_child(void (*work)(void *), void *argument) {
    pid_t child = vfork();
    if (child == 0) be_child(work, argument);
    if (child < 0) return 0;
    for (int waited = 0, status; waited < PATIENCE_SECONDS * 200; waited++) {
        if (waitpid(child, &status, WNOHANG) == child) return status == 0;
        nanosleep(&(struct timespec){.tv_nsec = 5 * 1000 * 1000}, NULL);
    }
    kill(child, SIGKILL);
    return 0;
}

static const char *name_of(int number) {
    switch (number) {
    case SIGSEGV: return "SIGSEGV (segmentation fault)";
    case SIGBUS: return "SIGBUS (bus error)";
    case SIGFPE: return "SIGFPE (arithmetic error)";
    case SIGILL: return "SIGILL (illegal instruction)";
    default: return "SIGABRT (aborted)";
    }
}

void mpigo_report_crash(int number, const siginfo_t *info) {
    static pid_t reporter;
    static char heading[256];
    if (__atomic_exchange_n(&reporter, getpid(), __ATOMIC_ACQ_REL) == getpid()) {
        sleep(3 * PATIENCE_SECONDS); // the first thread to crash ends the process
        return;
    }
    signal(SIGCHLD, SIG_DFL);
    int length = snprintf(heading, sizeof heading, mpigo_rank < 0 ? "mpigo: " : "mpigo: rank %d: ", mpigo_rank);
    length += snprintf(heading + length, sizeof heading - length, "%s", name_of(number));
    if ((number == SIGSEGV || number == SIGBUS) && info->si_code > 0)
        snprintf(heading + length, sizeof heading - length, " at address 0x%lx", (unsigned long)info->si_addr);
    in_child(collect_frames, NULL);
    if (!in_child(run_symbolizer, heading)) in_child(print_plainly, heading);
}
