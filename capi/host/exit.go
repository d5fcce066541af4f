package host

// void mpigo_watch_exit(void);
import "C"

var atExit func(status int)

// AtExit has f called when the program exits normally, though not in a forked child. Call it once at most.
func AtExit(f func(status int)) {
	atExit = f
	C.mpigo_watch_exit()
}

//export mpigoExiting
func mpigoExiting(status C.int) {
	enteredGo()
	atExit(int(status))
	leavingGo()
}
