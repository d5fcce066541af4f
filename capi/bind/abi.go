package bind

import (
	"fmt"
	"slices"
	"strings"

	"mpigo/capi/abi"
	"mpigo/capi/host"
	"mpigo/internal/mpi"
	"mpigo/internal/tool"
)

const intelILP64 = "libmpi_ilp64.so.4"

func chooseABI() (abi.ABI, error) {
	settings, _ := tool.Read(host.Environ()) // MPI_Init reports what is malformed
	if choice := settings.Int(abi.Setting); choice > 0 {
		return abi.ABI(choice - 1), nil
	}
	switch mpich, openMPI := loaded(abi.MPICH), loaded(abi.OpenMPI); {
	case host.Loaded(intelILP64):
		return 0, fmt.Errorf("the process has loaded %s, for 8-byte default integers in Fortran; mpigo takes 4-byte ones only", intelILP64)
	case mpich != "" && openMPI != "":
		return 0, fmt.Errorf("the process has loaded both %s and %s, whose interfaces differ; set %s to the one that it uses",
			mpich, openMPI, abi.Setting.Variable())
	case mpich != "":
		return abi.MPICH, nil
	case openMPI != "":
		return abi.OpenMPI, nil
	}
	return abi.Standard, nil
}

// confirmABI ends the process if a vendor's library has arrived since the ABI was chosen, as when
// Python asks for the version before it imports a module. That module's handles would mean nothing.
func (l *Library) confirmABI() {
	now, err := chooseABI()
	if err == nil && now != l.abi && now != abi.Standard {
		err = fmt.Errorf("%s was loaded after an earlier MPI call had chosen the %v ABI; set %s=%v", loaded(now), l.abi, abi.Setting.Variable(), now)
	}
	if err != nil {
		tool.Complain("%v", err)
		host.Exit(1)
	}
}

// replacedLibrary names the Open MPI that the process was linked with, if any.
// Older releases of PETSc refuse to start unless the library's version mentions it.
func (l *Library) replacedLibrary() string {
	if version := l.symbol("ompi_version_string"); l.abi == abi.OpenMPI && version != noWord {
		return ", in place of Open MPI v" + loadString(version)
	}
	return ""
}

// loaded returns the soname of a vendor's library if it is in the process.
func loaded(a abi.ABI) string {
	if i := slices.IndexFunc(abi.Sonames[a], host.Loaded); i >= 0 {
		return abi.Sonames[a][i]
	}
	return ""
}

// noWord stands for a constant that the caller's ABI lacks. No argument equals it.
const noWord word = 1 << 63

// symbol returns the address of one of the vendor's symbols.
func (l *Library) symbol(name string) word {
	for _, soname := range abi.Sonames[l.abi] {
		if address := host.Lookup(soname, name); address != 0 {
			return address
		}
	}
	return noWord
}

// sentinel returns a special pointer as the caller passes it.
func (l *Library) sentinel(s abi.Sentinel) word {
	if s.Symbols[l.abi] == "" {
		return word(s.Values[l.abi])
	}
	address := l.symbol(s.Symbols[l.abi])
	if address == noWord || strings.Contains(s.Type, "function") {
		return address
	}
	return load(address, 8)
}

// predefined returns a predefined handle as the caller passes it.
func (l *Library) predefined(h abi.Handle) word {
	switch {
	case l.abi == abi.Standard:
		return word(h.Standard)
	case l.abi == abi.MPICH:
		return word(h.MPICH)
	case h.OpenMPI == "":
		return noWord
	}
	return l.symbol(h.OpenMPI)
}

// choice decodes an int of a family into the runtime's value.
func (l *Library) choice(f *abi.Family, w word) int {
	value := int(int32(w))
	translated, ok := f.Translate(value, l.abi, abi.Standard)
	if !ok {
		refuse(f.Class, "%d is not a valid %s", value, f.Noun)
	}
	return translated
}

// rankOrTag decodes a rank or a tag. Only the negative ones, such as wildcards, differ between ABIs.
func (l *Library) rankOrTag(f *abi.Family, w word) int {
	if int32(w) < 0 {
		return l.specialRankOrTag(f, w)
	}
	return int(int32(w))
}

func (l *Library) specialRankOrTag(f *abi.Family, w word) int {
	switch {
	case f == abi.Ranks && int32(w) == int32(l.anySource):
		return mpi.AnySource
	case f == abi.Tags && int32(w) == int32(l.anyTag):
		return mpi.AnyTag
	}
	return l.choice(f, w)
}

// choiceWord encodes the runtime's value for the caller.
func (l *Library) choiceWord(f *abi.Family, value int) word {
	if value < 0 || f != abi.Ranks && f != abi.Tags {
		value, _ = f.Translate(value, abi.Standard, l.abi)
	}
	return word(value)
}
