// Package symbols defines the C entry points of libmpi.so. It has no Go, and depends on nothing
// in the runtime, so it is compiled again only when the API table changes.
package symbols

// #cgo CFLAGS: -O2 -Wall -Wextra -Werror -Wno-unused-parameter -fno-stack-protector -fno-omit-frame-pointer
import "C"

import _ "mpigo/capi/host" // its header is included here
