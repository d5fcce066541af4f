package host

// void mpigo_watch_exit(void);
import "C"

var atExit func()

// AtExit has f called when the program exits normally, though not in a forked child. Call it once at most.
func AtExit(f func()) {
	atExit = f
	C.mpigo_watch_exit()
}

//export mpigoExiting
func mpigoExiting() { atExit() }
