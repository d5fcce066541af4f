package network

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mpigo/internal/tool"
)

func TestChoosingProviders(t *testing.T) {
	for environment, want := range map[string]string{
		"":                                         "true [ofi tcp] true",
		"MPIGO_PROVIDER=shm":                       "true [] false",
		"MPIGO_PROVIDER=TCP":                       "false [tcp] false",
		"MPIGO_PROVIDER=ofi,shm,tcp":               "true [ofi tcp] false",
		"MPIGO_PROVIDER=ofi FI_PROVIDER=tcp":       "false [ofi] false",
		"MPIGO_PROVIDER=tcp I_MPI_FABRICS=shm":     "false [tcp] false",
		"FI_PROVIDER=verbs":                        "true [ofi] false",
		"FI_PROVIDER=^psm3":                        "true [ofi tcp] true",
		"I_MPI_FABRICS=shm":                        "true [] false",
		"I_MPI_FABRICS=shm:ofi":                    "true [ofi tcp] true",
		"I_MPI_FABRICS=shm:tcp":                    "true [tcp] false",
		"I_MPI_FABRICS=ofi I_MPI_OFI_PROVIDER=tcp": "false [tcp] false",
		"I_MPI_FABRICS=ofi I_MPI_OFI_PROVIDER=shm": "true [] false",
		"I_MPI_FABRICS=ofi I_MPI_OFI_PROVIDER=tcp I_MPI_OFI_LIBRARY_INTERNAL=0": "false [ofi] false",
		"I_MPI_OFI_PROVIDER=tcp I_MPI_OFI_LIBRARY=/opt/libfabric.so":            "true [ofi] false",
	} {
		settings, _ := tool.Read(strings.Fields(environment))
		if c, err := choose(settings); err != nil || fmt.Sprint(c.shm, c.networks, c.hardwareOnly) != want {
			t.Errorf("%s: got %+v, %v; want %s", environment, c, err, want)
		}
	}
}

func TestFakeHosts(t *testing.T) {
	for text, want := range map[string][]int{"": {0, 0, 0, 0, 1}, "2": {0, 0, 0, 1, 2}, "9": {0, 1, 2, 3, 4}, "7, 3": {0, 1, 0, 1, 2}, "two": nil, "-1": nil} {
		settings, _ := tool.Read([]string{"MPIGO_FAKE_HOSTS=" + text})
		if got, err := withFakeHosts([]int{0, 0, 0, 0, 1}, settings); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestFindingLibfabric(t *testing.T) {
	if found := FindProviders(nil)[2].Finding; !strings.Contains(found, "/libfabric.so.1;") {
		t.Errorf("the system's: %s", found)
	}
	if found := FindProviders([]string{"I_MPI_OFI_LIBRARY=/nowhere/libfabric.so"})[2].Finding; found != "/nowhere/libfabric.so is not found" {
		t.Errorf("a missing one: %s", found)
	}
}
