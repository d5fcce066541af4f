package host

/*
#include <signal.h>

static void do_nothing(int number) {}

static void expect_sigusr1(void) {
	struct sigaction programs, ours = {.sa_handler = do_nothing, .sa_flags = SA_RESTART | SA_ONSTACK};
	if (!sigaction(SIGUSR1, NULL, &programs) && programs.sa_handler == SIG_DFL) sigaction(SIGUSR1, &ours, NULL);
}
*/
import "C"

// ExpectSIGUSR1 keeps that signal from ending a program that does not handle it. To ignore it would have the program's children do so too.
func ExpectSIGUSR1() { C.expect_sigusr1() }
