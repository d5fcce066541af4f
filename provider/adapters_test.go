package provider

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// fourNodes has a CPU in each of four NUMA nodes, two to a socket, and no adapter on node 1 or node 3.
func fourNodes() fstest.MapFS {
	sys := fstest.MapFS{}
	put := func(text, format string, args ...any) {
		sys[fmt.Sprintf(format, args...)] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	for node, distances := range []string{"10 12 32 32", "12 10 32 32", "32 32 10 12", "32 32 12 10"} {
		put(distances, "devices/system/node/node%d/distance", node)
		put("", "devices/system/cpu/cpu%d/node%[1]d", node)
	}
	for i, facts := range []string{"0 InfiniBand 400", "0 InfiniBand 400", "2 InfiniBand 400", "2 InfiniBand 400", "1 InfiniBand 2.5", "3 Ethernet 800"} {
		words := strings.Fields(facts)
		put(words[0], "class/infiniband/mlx5_%d/device/numa_node", i)
		put(words[1], "class/infiniband/mlx5_%d/ports/1/link_layer", i)
		put(words[2]+" Gb/sec (4X)", "class/infiniband/mlx5_%d/ports/1/rate", i)
	}
	return sys
}

func TestRanksSpreadOverTheNearestAdapters(t *testing.T) {
	adapters := Fastest(Adapters(fourNodes()))
	for want, cpus := range map[string][]int{
		"0 1 2 3":     {0, 1, 2, 3},
		"0 2 1 3":     {0, 2, 1, 3},
		"2 3 2":       {3, 3, 2},
		"0 1 2 3 0 1": {-1, -1, -1, -1, -1, -1},
	} {
		var got []string
		for rank := range cpus {
			got = append(got, strings.TrimPrefix(AssignAdapter(adapters, cpus[:rank+1]).Name, "mlx5_"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("ranks on CPUs %v got adapters %v, want %s", cpus, got, want)
		}
	}
}
