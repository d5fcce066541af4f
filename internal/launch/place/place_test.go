package place

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestHostFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a:2\nb\n": "[a:2 b:1]",
		"\ufeff# nodes\r\n a\tslots = 2 # big\r\n\r\nb\r": "[a:2 b:1]",
		"\xff\xfea\x00:\x002\x00\r\x00\n\x00":             "[a:2]",
		"a\u00a0slots=2 max_slots=8\nme@b max-slots=3":    "[a:2 me@b:3]",
		"[fe80::1]:4\nfe80::2\n":                          "[fe80::1:4 fe80::2:1]",
		"a\n\nb slots=x":                                  `line 3: "x" is not a number of slots from 1 to 4096`,
		"a:0":                                             `line 1: "0" is not a number of slots from 1 to 4096`,
		"a 4":                                             `line 1: "4" is not understood; write HOST, HOST:4 or HOST slots=4`,
		"a;b":                                             `line 1: "a;b" is not a host name`,
		"# none\n":                                        "it names no host",
	} {
		hosts, err := ParseHostFile([]byte(text))
		if got := fmt.Sprint(hosts); err == nil && got != want || err != nil && err.Error() != want {
			t.Errorf("%q gave %v, %v; want %s", text, hosts, err, want)
		}
	}
}

func FuzzHostFile(f *testing.F) {
	for _, seed := range []string{"a:2\r\nb slots=3 # c\n", "\xfe\xff\x00a\x00", "[::1", " = ", "-x"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		hosts, _ := ParseHostFile(data)
		for _, host := range hosts {
			if host.Slots < 1 || host.Name == "" || host.Name[0] == '-' || strings.ContainsAny(host.Name, " '\"$;\n") {
				t.Errorf("%q gave %+v", data, host)
			}
		}
	})
}

func TestSlurmHosts(t *testing.T) {
	hosts, err := SlurmHosts("n[08-10,7],r[1-2]x[1],gpu", "4(x3),2(x3),1")
	if got, want := fmt.Sprint(hosts), "[n08:4 n09:4 n10:4 n7:2 r1x1:2 r2x1:2 gpu:1]"; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := SlurmHosts("n[3-1]", "1"); err == nil {
		t.Error("a backward range was taken")
	}
}

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text + "\n")} }

func TestQuotaLimitsCapacity(t *testing.T) {
	for want, root := range map[int]fstest.MapFS{
		8: {"proc/self/cgroup": file("0::/"), "sys/fs/cgroup/cpu.max": file("max 100000")},
		2: {"proc/self/cgroup": file("0::/a/b"), "sys/fs/cgroup/a/cpu.max": file("250000 100000")},
		1: {"proc/self/cgroup": file("3:cpu,cpuacct:/x"), "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": file("5000"),
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": file("100000")},
	} {
		if got := (Machine{ParseCPUs("0-7"), root}).Capacity(); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}
