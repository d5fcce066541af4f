package mpi

import (
	"testing"
	"testing/fstest"
)

func TestBindingsAgainstSysfs(t *testing.T) {
	cpus := fstest.MapFS{}
	for name, text := range map[string]string{
		"topology/core_siblings_list": "4-7,12-15", "topology/thread_siblings_list": "6,14", "node3/cpulist": "6-7,14-15",
		"cache/index0/level": "1", "cache/index0/type": "Instruction", "cache/index0/shared_cpu_list": "4-7",
		"cache/index1/level": "1", "cache/index1/type": "Data", "cache/index1/shared_cpu_list": "6,14",
	} {
		cpus["cpu6/"+name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	for _, c := range []struct {
		allowed  []int
		resource string
		instance int
		exists   bool
	}{
		{[]int{6}, "hwloc://PU", 6, true},
		{[]int{6, 14}, "hwthread", Undefined, true},
		{[]int{6, 14}, "core", 6, true},
		{[]int{6, 7}, "hwloc://L1Cache", Undefined, true},
		{[]int{6}, "hwloc://L3Cache", Undefined, false},
		{[]int{6, 15}, "hwloc://NUMANode", 6, true},
		{[]int{6, 12}, "hwloc://NUMANode", Undefined, true},
		{[]int{6, 12}, "Socket", 4, true},
		{[]int{6, 8}, "hwloc://Package", Undefined, true},
		{[]int{6, 8}, "hwloc://Machine", 0, true},
	} {
		if instance, exists := (binding{cpus, c.allowed}).instance(resources[resourceNamed(c.resource)]); instance != c.instance || exists != c.exists {
			t.Errorf("CPUs %v are in %s %d (%t), want %d (%t)", c.allowed, c.resource, instance, exists, c.instance, c.exists)
		}
	}
}
