package ofi

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"mpigo/provider"
)

// jobVariables returns what libfabric's providers take only from the environment, and an MPI has to tell them.
func jobVariables(config provider.FabricConfig) map[string]string {
	id := fmt.Sprintf("%016x%016x", config.Job, ^config.Job)
	uuid := strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
	variables := map[string]string{
		// ofi_rxm sizes a queue by this. Its default overruns in a large job, and is too long for a small device.
		"FI_UNIVERSE_SIZE": strconv.Itoa(min(max(config.Size, 16), 4096)),
		// Jobs that share a host and a UUID get in each other's way.
		"FI_PSM2_UUID": uuid, "FI_PSM3_UUID": uuid, "FI_OPX_UUID": id,
		// Otherwise psm3 answers a read in short pieces, and blocks until the reader has taken them.
		"FI_PSM3_TAGGED_RMA": "1",
		// Addresses come through the launcher, so no port is opened for looking them up.
		"FI_PSM2_NAME_SERVER": "0", "FI_PSM3_NAME_SERVER": "0",
		// The first send to a peer waits this long for it, and then aborts.
		"FI_PSM3_CONN_TIMEOUT": strconv.Itoa(int(provider.Timeout(config.Settings).Seconds())),
	}
	// libfabric 1 runs tcp under ofi_rxm. A frame that is cut in two there takes twice as long.
	if strings.HasPrefix(config.Settings.Text(provider.FabricProvider), "tcp") {
		variables["FI_OFI_RXM_BUFFER_SIZE"] = strconv.Itoa(config.Settings.Int(provider.FabricEagerLimit) + overhead)
	}
	return variables
}

// startVariables returns what is set while libfabric starts. With one exception, the user's values stand.
func startVariables(config provider.FabricConfig) map[string]string {
	variables := jobVariables(config)
	maps.DeleteFunc(variables, func(name, _ string) bool {
		_, chosen := os.LookupEnv(name)
		return chosen
	})
	// That monitor misses a file's truncation and does not hear announceLoss, so old pages would be sent. It also takes
	// the faults of pages that it watches, which libfabric 1 never serves. To disable it would keep opx from opening.
	const monitorVariable = "FI_MR_CACHE_MONITOR"
	if monitor := os.Getenv(monitorVariable); monitor == "userfaultfd" || monitor == "uffd" {
		variables[monitorVariable] = "memhooks"
	}
	return variables
}

// setVariables returns how to put the environment back.
func setVariables(variables map[string]string) (undo func()) {
	before := map[string]string{}
	for name, value := range variables {
		if old, ok := os.LookupEnv(name); ok {
			before[name] = old
		}
		os.Setenv(name, value)
	}
	return func() {
		for name := range variables {
			if old, ok := before[name]; ok {
				os.Setenv(name, old)
			} else {
				os.Unsetenv(name)
			}
		}
	}
}
