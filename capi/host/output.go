package host

/*
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/stat.h>

static void flush_each_line(void) {
	static char buffer[BUFSIZ];
	struct stat file;
	int unbuffered = __fbufsize(stdout) == 1;
	if (fstat(fileno(stdout), &file) || !(S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)) || unbuffered || __flbf(stdout)) return;
	fflush(stdout);
	setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}
*/
import "C"

// FlushEachLine has C treat a pipe on standard output as it would a terminal.
func FlushEachLine() { C.flush_each_line() }
