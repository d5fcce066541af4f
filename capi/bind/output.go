package bind

import (
	"mpigo/capi/host"
	"mpigo/internal/boot"
)

// A launcher reads a rank's output through a pipe, for which C would keep whole blocks back:
// lines would come late and cut, and the last ones before a crash never.
var _ = onOpen(func(*Library) {
	environ := host.Environ()
	if boot.Getenv(environ, "PMI_RANK")+boot.Getenv(environ, "PMI_ID")+boot.Getenv(environ, "PMIX_RANK") != "" {
		host.FlushEachLine()
	}
})
