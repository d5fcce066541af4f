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

// A fact is what the tables say that a C expression is.
type fact struct {
	needs      string // the name that a header must declare for the expression to compile
	expression string
	want       int
}

func facts(a abi.ABI) (list []fact) {
	add := func(needs, expression string, want int) { list = append(list, fact{needs, expression, want}) }
	constants := slices.Clone(abi.Sizes)
	for _, family := range abi.Families {
		constants = append(constants, family.Constants...)
	}
	for _, c := range constants {
		add(c.Name, c.Name, c.Values[a])
	}
	for _, s := range abi.Sentinels {
		if symbol := s.Symbols[a]; symbol == "" {
			add(s.Name, s.Name, s.Values[a])
		} else {
			add(s.Name, s.Name+" == "+symbol, 1)
		}
	}
	for _, typ := range abi.HandleTypes {
		add(typ.Name, "sizeof("+typ.Name+")", a.HandleSize(typ))
		for _, h := range typ.Handles {
			switch {
			case a == abi.Standard:
				add(h.Name, h.Name, h.Standard)
			case a == abi.MPICH:
				add(h.Name, fmt.Sprintf("(uint32_t)(intptr_t)%s", h.Name), h.MPICH)
			case h.OpenMPI == "":
				add(h.Name, h.Name, abi.Absent)
			default:
				add(h.Name, fmt.Sprintf("(void *)%s == (void *)&%s", h.Name, h.OpenMPI), 1)
			}
		}
	}
	status := abi.StatusLayouts[a]
	add("MPI_Status", "sizeof(MPI_Status)", int(status.Size))
	add("MPI_Status", "offsetof(MPI_Status, MPI_SOURCE)", int(status.Source))
	add("MPI_Status", "offsetof(MPI_Status, MPI_TAG)", int(status.Tag))
	add("MPI_Status", "offsetof(MPI_Status, MPI_ERROR)", int(status.Error))
	for _, typ := range []string{"MPI_Aint", "MPI_Offset", "MPI_Count", "MPI_T_enum", "MPI_T_cvar_handle", "MPI_T_pvar_handle", "MPI_T_pvar_session"} {
		add(typ, "sizeof("+typ+")", 8)
	}
	return list
}

// A vendor is an installed header.
type vendor struct {
	name  string
	abi   abi.ABI
	flags []string
}

func vendors(t *testing.T) []vendor {
	includes := func(args ...string) []string {
		return regexp.MustCompile(`-I\S+`).FindAllString(alone(args...).Succeed(t).Stdout, -1)
	}
	list := []vendor{
		{"ours", abi.Standard, []string{"-I" + job.Path("build/include")}},
		{"Debian's MPICH", abi.MPICH, includes("mpicc.mpich", "-show")},
		{"Debian's Open MPI", abi.OpenMPI, includes("mpicc.openmpi", "-show")},
	}
	for name, a := range map[string]abi.ABI{"mpich": abi.MPICH, "intel": abi.MPICH, "openmpi": abi.OpenMPI} {
		if header := job.Peer(t, name+"/include/mpi.h"); header != "" {
			list = append(list, vendor{"peer " + name, a, []string{"-I" + filepath.Dir(header)}})
		}
	}
	return list
}

// probe returns the values of the facts whose names the header declares.
func (v vendor) probe(t *testing.T, all []fact) map[fact]int {
	dir := t.TempDir()
	compile := func(source string, flags ...string) string {
		args := slices.Concat([]string{"cc", "-w", "-DOMPI_OMIT_MPI1_COMPAT_DECLS=0", "-x", "c", "-"}, v.flags, flags)
		return job.Command{Args: args, Stdin: "#include <mpi.h>\n" + source, Dir: dir}.Succeed(t).Stdout
	}
	declared := map[string]bool{}
	for _, name := range regexp.MustCompile(`\bMPI_\w+`).FindAllString(compile("", "-E", "-dD"), -1) {
		declared[name] = true
	}
	asked := slices.DeleteFunc(slices.Clone(all), func(f fact) bool { return !declared[f.needs] })
	source := "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\nint main(void) {\n"
	for _, f := range asked {
		source += fmt.Sprintf("printf(\"%%ld\\n\", (long)(%s));\n", f.expression)
	}
	// A symbol compared with itself is folded away, so the probe needs no MPI library.
	compile(source+"}\n", "-O1", "-o", "probe")
	values := map[fact]int{}
	for i, line := range strings.Fields(alone(filepath.Join(dir, "probe")).Succeed(t).Stdout) {
		values[asked[i]], _ = strconv.Atoi(line)
	}
	return values
}

func TestTablesMatchInstalledHeaders(t *testing.T) {
	t.Parallel()
	for _, v := range vendors(t) {
		t.Run(v.name, func(t *testing.T) {
			all := facts(v.abi)
			values := v.probe(t, all)
			if len(values) < len(all)*4/5 {
				t.Errorf("the header declares only %d of %d names", len(values), len(all))
			}
			for f, got := range values {
				// MPICH makes an optional type that it was built without a synonym of the null handle.
				withoutType := v.abi == abi.MPICH && got == abi.Datatypes.Handles[0].MPICH
				if got != f.want && !withoutType {
					t.Errorf("%s is %d (%#[2]x), but the table has %d", f.expression, got, f.want)
				}
			}
		})
	}
}
