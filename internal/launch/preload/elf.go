package preload

import (
	"bytes"
	"debug/elf"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/internal/boot"
)

// A library is one that a program needs. Its path is empty if it is not installed.
type library struct{ soname, path string }

// loadOrder returns a program's libraries, direct or not, in the order in which symbols are
// sought. It returns nil for a script, and only the MPI where it is plain that that is ours.
func loadOrder(program, dir, lib string, environ []string) (libraries []library) {
	file, err := elf.Open(program)
	if err != nil {
		return nil
	}
	defer file.Close()
	loader := interpreter(file)
	needed, _ := file.ImportedLibraries()
	if loader == "" || slices.Equal(needed, []string{"libc.so.6"}) {
		return nil
	}
	if slices.Contains(needed, standardSoname) && plainlyOurs(file, lib, environ) {
		return []library{{standardSoname, filepath.Join(lib, standardSoname)}}
	}
	if resolved, err := filepath.EvalSymlinks(program); err == nil {
		program = resolved // for $ORIGIN
	}
	// Only the dynamic loader knows all of its rules. Asked like this, it runs none of the program's code.
	list := exec.Command(loader, program)
	list.Dir, list.Env = dir, slices.Concat(environ, []string{"LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=", "LD_AUDIT=", "LD_DEBUG="})
	output, _ := list.Output()
	for line := range strings.Lines(string(output)) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " (0x")
		soname, path, searched := strings.Cut(line, " => ")
		switch {
		case !searched:
			soname, path = filepath.Base(line), line
		case path == "not found":
			path = ""
		}
		if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		libraries = append(libraries, library{soname, path})
	}
	return libraries
}

func interpreter(file *elf.File) string {
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}

// plainlyOurs spares the usual job a run of the loader: our mpicc linked the program.
func plainlyOurs(file *elf.File, lib string, environ []string) bool {
	runPath, _ := file.DynString(elf.DT_RUNPATH)
	if len(runPath) == 0 {
		return false
	}
	for _, folder := range filepath.SplitList(boot.Getenv(environ, "LD_LIBRARY_PATH") + ":" + runPath[0]) {
		if found := filepath.Join(folder, standardSoname); sameFile(found, found) {
			return sameFile(found, filepath.Join(lib, standardSoname))
		}
	}
	return false
}

// isTool reports whether a library defines MPI procedures without being an MPI, which has PMPI ones too.
func isTool(path string) (tool bool) {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if section := file.Section(".dynstr"); section != nil {
		if names, _ := section.Data(); !bytes.Contains(names, []byte("MPI_")) && !bytes.Contains(names, []byte("mpi_")) {
			return false
		}
	}
	symbols, _ := file.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF || elf.ST_TYPE(symbol.Info) != elf.STT_FUNC {
			continue
		}
		name := strings.ToLower(symbol.Name)
		if strings.HasPrefix(name, "pmpi_") {
			return false
		}
		tool = tool || strings.HasPrefix(name, "mpi_")
	}
	return tool
}
