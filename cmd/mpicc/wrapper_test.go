package main

import (
	"strings"
	"testing"
)

func TestPlans(t *testing.T) {
	const link = " -L/p/lib -Wl,-rpath,/p/lib -lmpi_abi"
	for _, c := range []struct{ call, env, want string }{
		{"mpicc a.c -o a", "", "run: cc -I/p/include a.c -o a" + link},
		{"mpicc -c a.c", "", "run: cc -I/p/include -c a.c"},
		{"mpicc -v", "", "run: cc -I/p/include -v"},
		{"mpicxx -show", "", "c++ -I/p/include" + link},
		{"mpicc -show -c $x.c", "", `cc -I/p/include -c "\$x.c"`},
		{"mpicc -compile-info", "MPICH_CC=ccache clang", "ccache clang -I/p/include"},
		{"mpicc -cc=icx -link-info", "MPIGO_CC=clang", "icx -I/p/include" + link},
		{"mpicc --showme:compile", "", "-I/p/include"},
		{"mpif90 -showme:link", "", "-L/p/lib -Wl,-rpath,/p/lib -lmpifort_abi -lmpi_abi"},
		{"mpif77 -c a.f", "", "run: gfortran -I/p/include -fallow-argument-mismatch -c a.f"},
		{"mpif77 -c a.f", "MPIGO_FC=gfortran -m64", "run: gfortran -m64 -I/p/include -fallow-argument-mismatch -c a.f"},
		{"mpif77 -c a.f", "MPIGO_FC=flang", "run: flang -I/p/include -c a.f"},
		{"mpifort -c a.f90", "", "run: gfortran -I/p/include -c a.f90"},
		{"mpicc -showme:colour", "", "error: -showme:colour is not an option; see mpicc --help"},
	} {
		words := strings.Fields(c.call)
		variable, value, _ := strings.Cut(c.env, "=")
		w := wrapper{words[0], languageOf(words[0]), "/p", func(name string) string { return map[string]string{variable: value}[name] }}
		command, got, err := w.plan(words[1:])
		if err != nil {
			got = "error: " + err.Error()
		} else if command != nil {
			got = "run: " + strings.Join(command, " ")
		}
		if got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.env, c.call, got, c.want)
		}
	}
}
