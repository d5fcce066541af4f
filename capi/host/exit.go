package host

// void mpigo_watch_exit(void);
import "C"

var atExit func(status int) (final int)

// AtExit has f called when the program exits normally, though not in a forked child. It returns the status to exit with.
// Call it once at most.
func AtExit(f func(status int) (final int)) {
	atExit = f
	C.mpigo_watch_exit()
}

//export mpigoExiting
func mpigoExiting(status C.int) C.int {
	enteredGo()
	final := atExit(int(status))
	leavingGo()
	return C.int(final)
}
