// Capi is libmpi.so. It only joins the parts: symbols, fortran/entries and vendors have the entry points, host
// carries a call from C into Go, and bind decodes it.
package main

import (
	"mpigo/capi/bind"
	_ "mpigo/capi/fortran/entries"
	"mpigo/capi/host"
	_ "mpigo/capi/symbols"
	_ "mpigo/capi/vendors"
)

func init() { host.Serve(bind.Open) }

func main() {}
