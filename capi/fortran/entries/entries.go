// Package entries defines the Fortran entry points of libmpi.so, for our modules and for programs
// compiled with any vendor's. Each converts its arguments and calls the C name, MPI_*, which a
// tool may have taken over. Like package symbols it has no Go, and is seldom compiled again.
package entries

// #cgo CFLAGS: -O1 -g0 -Wall -Wextra -Werror -Wno-unused-parameter -fno-stack-protector -fno-omit-frame-pointer
// #cgo LDFLAGS: -ldl
import "C"

import _ "mpigo/capi/host" // its header is included here
