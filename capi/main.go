// Capi is libmpi.so. It only joins the parts: symbols has the C entry points, host carries a
// call from C into Go, and bind decodes it.
package main

import (
	"mpigo/capi/bind"
	"mpigo/capi/host"
	_ "mpigo/capi/symbols"
)

func init() { host.Serve(bind.Open) }

func main() {}
