// Capi is libmpi.so. It only joins the parts: symbols and fortran/entries have the entry points, host carries a
// call from C into Go, and bind decodes it.
package main

import (
	"mpigo/capi/bind"
	_ "mpigo/capi/fortran/entries"
	"mpigo/capi/host"
	_ "mpigo/capi/symbols"
)

func init() { host.Serve(bind.Open) }

func main() {}
