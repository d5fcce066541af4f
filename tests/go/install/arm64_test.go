//go:build qemu

package install

import (
	"path/filepath"
	"strings"
	"testing"

	"mpigo/tests/job"
)

// TestArm64 runs C programs on the library of `make arm64`, where long double is binary128.
func TestArm64(t *testing.T) {
	tree := job.Path("build/arm64")
	for _, name := range strings.Fields(`datatype/external32_pack_long_double datatype/predefined datatype/strided_messages
		io/external32_file_long_double p2p/operations p2p/every_size coll/every_form rma/atomics install/long_double
		resident/serves_the_calls resident/threads_hand_it_on resident/faults_on_any_thread resident/callbacks_nest
		resident/unwinds_to_caller resident/collects_while_idle`) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := job.CompileWith(t, "aarch64-linux-gnu-gcc", "tests/c/"+name+".c",
				"-I"+filepath.Join(tree, "include"), "-L"+filepath.Join(tree, "lib"), "-Wl,-rpath,"+filepath.Join(tree, "lib"), "-lmpi_abi")
			job.Mpiexec(2, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program).Succeed(t).Shows(t, "ok\n")
		})
	}
}
