package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/capi/abi"
	"mpigo/internal/launch/preload"
)

// The names by which capi/redirect puts mpigo before Open MPI's C++ library.
const (
	cxxFront = "openmpi-cxx.so"
	cxxAlias = "libmpi_cxx.installed"
)

// buildRedirect builds the audit library that leads a process to the stand-ins.
func buildRedirect(folder string) error {
	rows := fmt.Sprintf(`{%q, "", 0}`, abi.Sonames[abi.Standard][0])
	for _, vendor := range slices.Sorted(maps.Keys(preload.StandIns)) {
		for _, soname := range preload.StandIns[vendor] {
			isBinding := 0
			if strings.Contains(soname, "cxx") || strings.Contains(soname, "usempi") {
				isBinding = 1
			}
			rows += fmt.Sprintf(", {%q, %q, %d}", soname, "mpigo/"+vendor+"/", isBinding)
		}
	}
	sources, _ := filepath.Glob("capi/redirect/*.c")
	return cmp.Or(
		buildBare(filepath.Join(folder, preload.Redirect), append(sources, "-DREDIRECTS="+rows,
			fmt.Sprintf("-DCXX_FRONT=%q", cxxFront), fmt.Sprintf("-DCXX_ALIAS=%q", cxxAlias))...),
		buildBare(filepath.Join(folder, cxxFront), "-x", "c", os.DevNull,
			"-Wl,--auxiliary,"+abi.Sonames[abi.Standard][0], "-Wl,--auxiliary,"+cxxAlias))
}

// buildBare builds a library that needs no libc.
func buildBare(library string, args ...string) error {
	flags := strings.Fields("-shared -fPIC -O2 -Wall -Wextra -Werror -Wno-unused-parameter -ffreestanding -fno-stack-protector -nostdlib -Wl,-z,defs")
	cc := exec.Command("cc", slices.Concat(flags, args, []string{"-o", library})...)
	cc.Stderr = os.Stderr
	return cc.Run()
}
