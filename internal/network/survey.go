package network

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/tool"
	"mpigo/provider"
)

// A FoundProvider is a value of MPIGO_PROVIDER, and what this host has for it.
type FoundProvider struct{ Name, Finding string }

// FindProviders says what a job with this environment could use on this host. It loads nothing,
// and so works in a program without cgo.
func FindProviders(environ []string) []FoundProvider {
	settings, _ := tool.Read(environ)
	library := settings.Text(provider.FabricLibrary)
	fabric := library + " is not found"
	if path := findLibrary(library, boot.Getenv(environ, "LD_LIBRARY_PATH")); path != "" {
		fabric = path + "; no fabric hardware"
		if devices := adapterNames(); len(devices) > 0 {
			fabric = path + "; devices " + strings.Join(devices, ", ")
		}
	}
	return []FoundProvider{{"shm", "built in"}, {"tcp", "built in"}, {"ofi", fabric}}
}

// findLibrary returns the file that the dynamic linker would be likely to load for a name, or "".
func findLibrary(name, searchPath string) string {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, folder := range filepath.SplitList(searchPath) {
			candidates = append(candidates, filepath.Join(folder, name))
		}
		cache, _ := os.ReadFile("/etc/ld.so.cache")
		for entry := range bytes.SplitSeq(cache, []byte{0}) {
			if bytes.HasSuffix(entry, []byte("/"+name)) {
				candidates = append(candidates, string(entry))
			}
		}
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
