package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"mpigo/internal/launch/place"
)

// recorded returns a machine of testdata, as the kernel would show it.
func recorded(t *testing.T, name string) place.Machine {
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	root := fstest.MapFS{}
	m := place.Machine{Root: root}
	for line := range strings.Lines(string(data)) {
		words := strings.Fields(line)
		for number, unit := range words[1:] {
			for _, cpu := range place.ParseCPUs(unit) {
				write := func(file, text string) {
					root[fmt.Sprint("sys/devices/system/cpu/cpu", cpu, "/", file)] = &fstest.MapFile{Data: []byte(text + "\n\x00")}
				}
				switch words[0] {
				case "socket":
					write("topology/core_siblings_list", unit)
				case "numa":
					write(fmt.Sprint("node", number, "/cpulist"), unit)
				case "l2cache", "l3cache":
					level := words[0][1:2]
					write("cache/index"+level+"/level", level)
					write("cache/index"+level+"/shared_cpu_list", unit)
				case "core":
					write("topology/thread_siblings_list", unit)
					m.CPUs = append(m.CPUs, cpu)
				}
			}
		}
	}
	slices.Sort(m.CPUs)
	return m
}

// parseLine takes variables and then arguments, as a shell does.
func parseLine(line string) (*commandLine, error) {
	words, _ := splitWords(line)
	first := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' || !strings.Contains(word, "=") })
	return parse(words[first:], words[:first])
}

func assignmentsOf(line string, layout place.Layout) ([]place.Assignment, error) {
	c, err := parseLine(line)
	if err != nil {
		return nil, err
	}
	p := place.Placer{Policy: c.plan.Policy, Hosts: c.plan.Hosts, Layouts: map[string]place.Layout{"": layout, "a": layout, "b": layout}}
	if p.Hosts == nil {
		p.Hosts = []place.Host{{Slots: 1, Uncounted: true}}
	}
	parts := c.plan.Parts(c.plan.Programs)
	assignments, err := p.AssignHosts(parts)
	if err != nil {
		return nil, err
	}
	return p.Bind(parts, assignments)
}

// placed returns each rank's host, if it has a name, and CPUs; or else the error.
func placed(line string, layout place.Layout) string {
	assignments, err := assignmentsOf(line, layout)
	if err != nil {
		return err.Error()
	}
	var ranks []string
	for _, assignment := range assignments {
		ranks = append(ranks, assignment.Host+place.FormatCPUs(assignment.CPUs))
	}
	return strings.Join(ranks, " ")
}

func TestPlacementOnRecordedMachines(t *testing.T) {
	for machine, cases := range map[string]map[string]string{
		"arm128": {
			"-n 1 x":                                 "0-127",
			"-n 4 x":                                 "0-31 32-63 64-95 96-127",
			"-n 3 x":                                 "0-41 42-83 85-126",
			"-n 4 --map-by socket x":                 "0-31 64-95 32-63 96-127",
			"-n 4 --map-by socket --bind-to core x":  "0 64 1 65",
			"-n 4 --map-by package --bind-to core x": "0 1 64 65",
			"-n 4 --map-by socket --rank-by core --bind-to core x":                  "0 1 64 65",
			"-n 4 --map-by socket --bind-to socket x":                               "0-63 64-127 0-63 64-127",
			"-n 3 --map-by core --bind-to numa x":                                   "0-31 0-31 0-31",
			"-n 3 --map-by L3 --bind-to core x":                                     "0 32 64",
			"-n 3 --map-by slot:PE=2 x":                                             "0-1 2-3 4-5",
			"-n 3 --map-by core:PE=4 x":                                             "0-3 4-7 8-11",
			"-n 3 --map-by numa:pe=8,span x":                                        "0-7 32-39 64-71",
			"-n 3 --cpus-per-rank 4 --map-by socket x":                              "0-3 64-67 4-7",
			"-n 2 --map-by socket:PE=4 --bind-to none x":                            "0-127 0-127",
			"--map-by slot:PE=48 x":                                                 "0-47 48-95",
			"--map-by ppr:1:socket x":                                               "0-63 64-127",
			"--map-by ppr:2:socket:PE=3 x":                                          "0-2 3-5 64-66 67-69",
			"--map-by ppr:1:numa --bind-to core x":                                  "0 32 64 96",
			"--ppr 2:socket --rank-by socket --bind-to core x":                      "0 64 1 65",
			"--npersocket 2 x":                                                      "0-63 0-63 64-127 64-127",
			"-n 2 --cpu-set 4-7 x":                                                  "4-5 6-7",
			"-n 2 --cpu-set 4-7 --bind-to none x":                                   "4-7 4-7",
			"--cpu-list 5,2,9 --bind-to cpu-list:ordered x":                         "5 2 9",
			"--map-by pe-list=5,2:ordered x":                                        "5 2",
			"-n 3 -bind-to core:2 -map-by core:4 x":                                 "0-1 4-5 8-9",
			"-n 3 -bind-to user:0+2,4-5 x":                                          "0,2 4 5",
			"-n 2 --bind-to core:spread x":                                          "0 64",
			"-n 2 -cpu-bind list:0-5,7:20-30 x":                                     "0-5,7 20-30",
			"-n 2 --cpu-bind none x":                                                "0-127 0-127",
			"-n 2 -perhost allcores x":                                              "0 1",
			"I_MPI_PIN_PROCESSOR_LIST=allcores:map=odd I_MPI_PIN_DOMAIN=[g] -n 2 x": "0-63 64-127",
			"-n 2 --cpu-set 128 x":                                                  "on : there is no core 128: they count from 0, and the job may use 128",
			"-n 129 --map-by :NOOVERSUBSCRIBE x":                                    "the hosts are full with 128 ranks, by their max_slots or by --nooversubscribe",
			"OMP_NUM_THREADS=16 -n 2 --map-by core x":                               "0-63 64-127",
			"OMP_NUM_THREADS=43 -n 3 x":                                             "0-127 0-127 0-127",
			"-n 1 x : -n 2 -env OMP_NUM_THREADS 63 y":                               "0 1-63 64-126",
			"OMPI_MCA_hwloc_base_binding_policy=numa -n 2 x":                        "0-31 32-63",
			"I_MPI_PIN=off -n 2 --bind-to core x":                                   "0 1",
			"I_MPI_PIN_DOMAIN=core -n 2 --mca bindto none x":                        "0-127 0-127",
			"-n 2 -genv I_MPI_PIN_DOMAIN socket x":                                  "0-63 64-127",
			"--mca rmaps_base_mapping_policy ppr:1:socket:pe=2 x":                   "0-1 64-65",
			"HYDRA_BINDING=core HYDRA_MAPPING=socket -n 3 x":                        "0 64 1",
			"I_MPI_PIN_PROCESSOR_EXCLUDE_LIST=0-3,124-127 -n 2 x":                   "4-63 64-123",
			"I_MPI_PIN_DOMAIN=8 -n 4 x":                                             "0-7 8-15 64-71 72-79",
			"I_MPI_PIN_DOMAIN=8 I_MPI_PIN_ORDER=compact -n 3 x":                     "0-7 8-15 16-23",
			"I_MPI_PIN_DOMAIN=8 I_MPI_PIN_ORDER=scatter -n 3 x":                     "0-7 64-71 8-15",
			"I_MPI_PIN_DOMAIN=8 I_MPI_PIN_ORDER=spread -n 4 x":                      "0-7 32-39 64-71 96-103",
			"I_MPI_PIN_DOMAIN=40 -n 3 x":                                            "0-39 40-79 80-119",
			"I_MPI_PIN_DOMAIN=[0f,f0] -n 2 x":                                       "0-3 4-7",
			"I_MPI_PIN_PROCESSOR_LIST=3,0-1 -n 3 x":                                 "3 0 1",
			"I_MPI_PIN_PROCESSOR_LIST=allcores:map=scatter -n 3 x":                  "0 64 1",
			"-n 2 -binding pin=1;domain=numa;order=compact x":                       "0-31 32-63",
			"-n 1 -env I_MPI_PIN_PROCESSOR_LIST 9 x : -n 1 y":                       "9 64-127",
			"-H a,b --map-by ppr:1:socket:PE=1 x":                                   "a0 a64 b0 b64",
			"-H a,b --map-by ppr:1:socket:PE=1 --rank-by node x":                    "a0 b0 a64 b64",
			"-H a:4,b:4 -n 6 --map-by socket:span --bind-to core x":                 "a0 a64 b0 b64 a1 a65",
			"-H a:2,b:2 --map-by node --bind-to core x":                             "a0 b0 a1 b1",
			"-H a:2,b:2 --map-by node:PE=1 --rank-by slot x":                        "a0 a1 b0 b1",
			"-hosts a,b -rankmap 1,1,0 -bind-to core x":                             "b0 b1 a0",
			"-H a:4,b:4,a --map-by seq --bind-to core x":                            "a0 b0 a1",
			// The table in Open MPI 4's manual.
			"-H a,b --map-by ppr:2:socket:PE=1 --rank-by core x":        "a0 a1 a64 a65 b0 b1 b64 b65",
			"-H a,b --map-by ppr:2:socket:PE=1 --rank-by socket x":      "a0 a64 a1 a65 b0 b64 b1 b65",
			"-H a,b --map-by ppr:2:socket:PE=1 --rank-by socket:span x": "a0 a64 b0 b64 a1 a65 b1 b65",
		},
		"xeon32": {
			"-n 2 x":                                        "0-7,16-23 8-15,24-31",
			"-n 2 --bind-to core x":                         "0,16 1,17",
			"-n 3 --bind-to hwthread x":                     "0 16 1",
			"-n 3 --map-by hwthread x":                      "0 16 1",
			"-n 3 -bind-to rr x":                            "0 1 2",
			"-n 2 --map-by socket:PE=2:HWTCPUS x":           "0,16 8,24",
			"-n 2 --cpu-set 1,2 x":                          "1,17 2,18",
			"OMP_NUM_THREADS=16 -n 2 x":                     "0-7,16-23 8-15,24-31",
			"OMP_NUM_THREADS=17 -n 2 x":                     "0-31 0-31",
			"OMP_NUM_THREADS=4 I_MPI_PIN_DOMAIN=omp -n 2 x": "0-1,16-17 8-9,24-25",
			"OMP_NUM_THREADS=2 I_MPI_PIN_DOMAIN=omp I_MPI_PIN_CELL=core -n 2 x": "0-1,16-17 8-9,24-25",
			"I_MPI_PIN_DOMAIN=4:platform -n 2 x":                                "0-3 4-7",
		},
		"xeon40": {
			"-n 3 --bind-to core x":                 "0 4 8",
			"-n 3 --map-by socket --bind-to core x": "0 1 2",
			"-n 2 --map-by ppr:2:socket:PE=2 x":     "0,4 8,12",
		},
		"opteron64": {
			"--map-by ppr:1:numa x":        "0-7 8-15 16-23 24-31 32-39 40-47 48-55 56-63",
			"-n 3 --map-by l2cache x":      "0-1 2-3 4-5",
			"-n 2 --bind-to l3cache:2 x":   "0-15 16-31",
			"I_MPI_PIN_DOMAIN=numa -n 4 x": "0-7 16-23 32-39 48-55",
		},
		"power256": {
			"-n 2 --map-by numa --bind-to core x":     "0-3 32-35",
			"-n 2 --map-by core --bind-to hwthread x": "0 4",
		},
		"hybrid20": {
			"-n 9 --map-by l2cache --bind-to core x": "0-1 2-3 4-5 6-7 8-9 10-11 12 16 13",
		},
	} {
		layout := recorded(t, machine).Layout()
		for line, want := range cases {
			if got := placed(line, layout); got != want {
				t.Errorf("%s: %s\n got %s\nwant %s", machine, line, got, want)
			}
		}
	}
}

func TestOptionsImplyTheNumberOfRanks(t *testing.T) {
	layout := recorded(t, "xeon32").Layout()
	for line, want := range map[string]int{
		"x": 1, "--bind-to core x": 1, "--map-by :OVERSUBSCRIBE x": 1, "--map-by core x": 16, "--use-hwthread-cpus x": 32,
		"-H a,b:3 --use-hwthread-cpus x": 35, "-H a,a --use-hwthread-cpus x": 2, "--map-by ppr:3:socket x": 6, "-H a,b --map-by ppr:1:core x": 32,
		"--map-by ppr:5:node x": 5, "--map-by socket:PE=4 x": 4, "--cpu-set 0-2 x": 3, "I_MPI_PERHOST=allcores -hosts a,b x": 32,
	} {
		if assignments, err := assignmentsOf(line, layout); len(assignments) != want {
			t.Errorf("%s gave %d ranks, %v; want %d", line, len(assignments), err, want)
		}
	}
}

func TestDefaultBindingNeverCrampsThreadsBesideIdleCores(t *testing.T) {
	for _, name := range []string{"xeon32", "xeon40", "hybrid20"} {
		machine := recorded(t, name)
		layout := machine.Layout()
		cores := func(cpus []int) (n int) {
			for _, core := range layout[place.Core] {
				if slices.Contains(cpus, core[0]) {
					n++
				}
			}
			return n
		}
		for _, rule := range []string{"slot", "core", "socket", "l2cache", "ppr:2:socket"} {
			for ranks := 1; ranks <= 18; ranks++ {
				for threads := 1; threads <= 12; threads++ {
					line := fmt.Sprintf("OMP_NUM_THREADS=%d --map-by %s -n %d x", threads, rule, ranks)
					assignments, err := assignmentsOf(line, layout)
					if err != nil {
						t.Fatal(line, err)
					}
					var used []int
					fewest := len(machine.CPUs)
					for _, assignment := range assignments {
						used, fewest = append(used, assignment.CPUs...), min(fewest, cores(assignment.CPUs))
					}
					if fewest < threads && cores(used) < len(layout[place.Core]) {
						t.Fatalf("%s: %s gave %v", name, line, assignments)
					}
				}
			}
		}
		// An agent that binds by itself does the same.
		assignments, _ := assignmentsOf("OMP_NUM_THREADS=3 -n 3 x", layout)
		for rank, cpus := range machine.Share(3, 3) {
			if !slices.Equal(cpus, assignments[rank].CPUs) {
				t.Errorf("%s: the agent gives rank %d %v, and mpiexec %v", name, rank, cpus, assignments[rank].CPUs)
			}
		}
	}
}

func inFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesThatPlaceRanks(t *testing.T) {
	layout := recorded(t, "xeon32").Layout()
	for _, c := range []struct{ line, file, want string }{
		{"-rf @ x", "rank 0=a slot=1:0-2\nrank 1=b slot=0:0,1\nrank 2=a slot=1-2\n", "a8-10,24-26 b0-1,16-17 a1-2,17-18"},
		{"-rf @ x", "\ufeff# ranks\r\n\r\n RANK 1 = b\tslot = 0:0; 1:0\r\nrank 0=a slot=1:*  # all\r\n", "a8-15,24-31 b0,8,16,24"},
		{"-rf @ x", "rank 0=a slot=0:1,1:0-1\nrank 1=a", "a1,8-9,17,24-25 a0-31"},
		{"-H a,b --map-by rankfile:file=@ -n 1 x", "rank 0=+n1 slot=3\nrank 1=+n0 slot=0\n", "b3,19"},
		{"--use-hwthread-cpus -rf @ x", "rank 0=a slot=1", "a16"},
		{"--mca rmaps_rank_file_physical 1 -rf @ x", "rank 0=a slot=24", "a8,24"},
		{"-n 2 -rf @ x", "rank 0=a slot=0", "the rank file has no line for rank 1"},
		{"-rf @ x", "rank 1=a slot=0", "it has no line for rank 0"},
		{"-rf @ x", "rank 0=a slot=0\nrank 0=b slot=0", "line 2: rank 0 has a line already"},
		{"-rf @ x", "rank 0=a slot=x", `line 1: "x" is not a list of cores`},
		{"-rf @ x", "0 a", `line 1: "0 a" is not understood`},
		{"-rf @ x", "rank 0=a slot=2:0", "for rank 0 on a: there is no socket 2"},
		{"-rf @ x", "rank 0=+n1 slot=0", "there is no host 1"},
		{"-n 4 --bind-to core -hostfile @ x", "a slots=1 max_slots=1\nb slots=2", "a0,16 b0,16 b1,17 b2,18"},
		{"-n 3 -hostfile @ x", "a slots=1 max_slots=2", "the hosts are full with 2 ranks"},
		{"-n 2 --tune @ x", "# site\nhwloc_base_binding_policy = core\n--mca rmaps_base_mapping_policy socket -x A\n", "0,16 8,24"},
	} {
		got := placed(strings.ReplaceAll(c.line, "@", inFile(t, c.file)), layout)
		if isError := strings.Contains(c.want, "e"); got != c.want && !(isError && strings.Contains(got, c.want)) {
			t.Errorf("%s with %q\n got %s\nwant %s", c.line, c.file, got, c.want)
		}
	}
}
