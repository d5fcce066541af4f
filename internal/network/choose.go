package network

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/tool"
	"mpigo/provider"
)

var (
	providerList = tool.Declare(tool.Setting{
		Name: "PROVIDER", Kind: tool.Text, Aliases: []string{"I_MPI_FABRICS"}, Verbosity: tool.UserBasic,
		Help: "How messages travel: shm, tcp or ofi for all pairs of ranks, or a list such as shm,ofi,tcp, in which shm " +
			"serves within a host and the first of the others that works serves the rest. " +
			"Unset: shm, and between hosts ofi if there is fabric hardware, else tcp.",
	})
	preferBuiltIn = tool.Declare(tool.Setting{
		Name: "PREFER_BUILT_IN", Kind: tool.Boolean, Default: "1", Aliases: []string{"I_MPI_OFI_LIBRARY_INTERNAL"}, Verbosity: tool.UserDetail,
		Help: "With MPIGO_PROVIDER unset, take the built-in tcp or shm when libfabric's provider of that name is asked for. " +
			"0 takes the system's libfabric.",
	})
	fakeHosts = tool.Declare(tool.Setting{
		Name: "FAKE_HOSTS", Kind: tool.Text, Verbosity: tool.DeveloperBasic,
		Help: "For tests, treat the ranks as if on several hosts: a number of hosts, each with a block of ranks, " +
			"or a list of host numbers such as 0,1,0,2 that repeats over the ranks.",
	})
)

var providerNames = []string{"shm", "tcp", "ofi"}

// A choice is the providers that a job may use.
type choice struct {
	shm      bool
	networks []string // "ofi" and "tcp", best first
	// hardwareOnly says that nobody has asked for libfabric, which is worth loading only for a real fabric.
	hardwareOnly bool
	why          string // the setting that was followed, as the user wrote it
}

func choose(settings *tool.Settings) (choice, error) {
	list := settings.Value(providerList)
	names := strings.FieldsFunc(strings.ToLower(list.Text), func(r rune) bool { return strings.ContainsRune(",: \t\r", r) })
	c := choice{shm: len(names) == 0 || slices.Contains(names, "shm"), why: list.Source + "=" + list.Text}
	if len(names) == 0 || list.Source == "I_MPI_FABRICS" {
		return c.asIntelWould(names, settings), nil
	}
	for _, name := range names {
		if !slices.Contains(providerNames, name) {
			return c, fmt.Errorf("%s: no such provider%s; choose from %s", c.why, tool.Suggest(name, providerNames), strings.Join(providerNames, ", "))
		}
		if name != "shm" && !slices.Contains(c.networks, name) {
			c.networks = append(c.networks, name)
		}
	}
	return c, nil
}

// asIntelWould completes a choice that MPIGO_PROVIDER has left open. In I_MPI_FABRICS, "ofi"
// stands for any network, and other variables say which.
func (c choice) asIntelWould(fabrics []string, settings *tool.Settings) choice {
	wanted := settings.Value(provider.FabricProvider)
	name := strings.ToLower(strings.TrimSpace(wanted.Text))
	builtIn := settings.Bool(preferBuiltIn) && settings.Value(provider.FabricLibrary).Source == "default"
	switch {
	case slices.Equal(fabrics, []string{"shm"}):
	case builtIn && name == "shm":
		c.shm, c.why = true, wanted.Source+"="+wanted.Text
	case builtIn && (name == "tcp" || slices.Contains(fabrics, "tcp")):
		c.networks = []string{"tcp"}
	case builtIn && (name == "" || name[0] == '^'):
		c.networks, c.hardwareOnly = []string{"ofi", "tcp"}, true
	default:
		c.networks = []string{"ofi"}
	}
	return c
}

// withFakeHosts returns the hosts of the ranks as the setting would have them. Ranks on
// different real hosts stay apart.
func withFakeHosts(hosts []int, settings *tool.Settings) ([]int, error) {
	text := strings.TrimSpace(settings.Text(fakeHosts))
	if text == "" {
		return hosts, nil
	}
	var pattern []int
	for word := range strings.SplitSeq(text, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(word), 10, 20)
		if err != nil {
			return nil, fmt.Errorf("%s=%s: not a number of hosts such as 2, or a list such as 0,1,0,2", fakeHosts.Variable(), text)
		}
		pattern = append(pattern, int(n))
	}
	faked, numbers := make([]int, len(hosts)), map[[2]int]int{}
	for rank, real := range hosts {
		host := [2]int{real, pattern[rank%len(pattern)]}
		if len(pattern) == 1 {
			host[1] = rank * pattern[0] / len(hosts)
		}
		if _, ok := numbers[host]; !ok {
			numbers[host] = len(numbers)
		}
		faked[rank] = numbers[host]
	}
	return faked, nil
}

func severalHosts(hosts []int) bool {
	return slices.ContainsFunc(hosts, func(host int) bool { return host != hosts[0] })
}
