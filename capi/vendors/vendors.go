// Package vendors defines the names that programs built with MPICH, Intel MPI or Open MPI call beyond
// the standard's. Left undefined, each would bind to the vendor's library, which nobody has initialised.
// Like package symbols it has no Go.
package vendors

// #cgo CFLAGS: -O1 -g0 -Wall -Wextra -Werror -Wno-unused-parameter -fno-stack-protector
// #cgo LDFLAGS: -ldl
import "C"

import _ "mpigo/capi/host" // its headers are included here
