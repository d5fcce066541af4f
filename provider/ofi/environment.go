package ofi

import (
	"fmt"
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

// setDefaults sets the variables that the user has not, and returns how to put the environment back.
func setDefaults(variables map[string]string) (undo func()) {
	var set []string
	for name, value := range variables {
		if _, chosen := os.LookupEnv(name); !chosen {
			os.Setenv(name, value)
			set = append(set, name)
		}
	}
	return func() {
		for _, name := range set {
			os.Unsetenv(name)
		}
	}
}
