package host

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mpigo/capi/abi"
	"mpigo/tests/job"
)

// fortranValues returns what the entry points take each constant of mpif.h to be.
func fortranValues(a abi.ABI) map[string]int {
	status := abi.StatusLayouts[a]
	values := map[string]int{
		"MPI_STATUS_SIZE": int(status.Size / 4), "MPI_SOURCE": int(status.Source/4 + 1),
		"MPI_TAG": int(status.Tag/4 + 1), "MPI_ERROR": int(status.Error/4 + 1),
		"MPI_DISPLACEMENT_CURRENT": abi.DisplacementCurrent.Values[a],
	}
	for _, family := range abi.Families {
		for i, c := range family.Constants {
			values[c.Name] = c.Values[a]
			if a == abi.MPICH && family == abi.Keyvals && i > 0 {
				values[c.Name]++
			}
		}
	}
	for _, typ := range abi.HandleTypes {
		for _, h := range typ.Handles {
			values[h.Name] = [abi.Count]int{h.Standard, int(int32(h.MPICH)), h.OpenMPIFortran}[a]
		}
	}
	return values
}

func TestTablesMatchInstalledFortranHeaders(t *testing.T) {
	t.Parallel()
	for _, v := range vendors(t) {
		t.Run(v.name, func(t *testing.T) {
			dir, want := t.TempDir(), fortranValues(v.abi)
			compile := func(body string, flags ...string) string {
				args := slices.Concat([]string{"gfortran", "-w", "-x", "f95", "-ffree-form", "-"}, v.flags, flags)
				return job.Command{Args: args, Stdin: "include 'mpif.h'\n" + body + "end\n", Dir: dir}.Succeed(t).Stdout
			}
			var names []string
			body := ""
			for _, m := range regexp.MustCompile(`symtree: '(\w+)'`).FindAllStringSubmatch(compile("", "-fsyntax-only", "-fdump-fortran-original"), -1) {
				name := strings.ToUpper(m[1])
				if _, known := want[name]; known {
					names, body = append(names, name), body+fmt.Sprintf("print *, %s\n", name)
				}
			}
			if len(names) < 150 {
				t.Errorf("mpif.h declares only %d known names", len(names))
			}
			compile(body, "-o", "probe")
			for i, line := range strings.Fields(alone(filepath.Join(dir, "probe")).Succeed(t).Stdout) {
				got, _ := strconv.Atoi(line)
				if withoutType := v.abi == abi.MPICH && got == want["MPI_DATATYPE_NULL"]; got != want[names[i]] && !withoutType {
					t.Errorf("%s is %d, but the table has %d", names[i], got, want[names[i]])
				}
			}
		})
	}
}
