package provider

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
	"time"

	"mpigo/internal/tool"
)

var (
	interfaces = tool.Declare(tool.Setting{
		Name: "INTERFACES", Kind: tool.Text, Verbosity: tool.UserBasic,
		Help: "The network interfaces to use, best first: names, patterns or subnets, such as ib0,eth*,10.1.0.0/16. " +
			"An entry that starts with ^ is excluded instead, as in ^docker0. Unset, all are tried.",
	})
	timeout = tool.Declare(tool.Setting{
		Name: "NETWORK_TIMEOUT", Default: "30", Min: 1, Max: 86400, Verbosity: tool.UserDetail,
		Help: "Seconds after which a host that cannot be reached, or has stopped answering, ends the job. " +
			"A rank that is merely busy does not.",
	})
)

// Timeout returns how long a host may stay out of reach.
func Timeout(settings *tool.Settings) time.Duration {
	return time.Duration(settings.Int(timeout)) * time.Second
}

// Interfaces is the user's choice among network interfaces.
type Interfaces struct {
	text             string
	include, exclude []string
}

// ChosenInterfaces reads the choice from the settings.
func ChosenInterfaces(settings *tool.Settings) (Interfaces, error) {
	chosen := Interfaces{text: settings.Text(interfaces)}
	for _, entry := range strings.FieldsFunc(chosen.text, func(r rune) bool { return r == ',' || r == ' ' }) {
		pattern, excluded := strings.CutPrefix(entry, "^")
		_, err := path.Match(pattern, "")
		if strings.Contains(pattern, "/") {
			_, err = netip.ParsePrefix(pattern)
		}
		switch {
		case err != nil || pattern == "":
			return chosen, fmt.Errorf("%v: %q is neither a name such as eth0 nor a subnet such as 10.1.0.0/16", chosen, entry)
		case excluded:
			chosen.exclude = append(chosen.exclude, pattern)
		default:
			chosen.include = append(chosen.include, pattern)
		}
	}
	return chosen, nil
}

// String returns the setting as the user wrote it.
func (c Interfaces) String() string { return interfaces.Variable() + "=" + c.text }

// Ordered reports whether the user has named the interfaces to use, and so their order.
func (c Interfaces) Ordered() bool { return len(c.include) > 0 }

// Rank returns where an interface stands in the choice, from 0, or -1 if it is not to be used.
func (c Interfaces) Rank(name string, address netip.Addr) int {
	switch {
	case firstMatch(c.exclude, name, address) >= 0:
		return -1
	case c.Ordered():
		return firstMatch(c.include, name, address)
	}
	return 0
}

// HostOnly reports whether an interface's name is that of a bridge for containers or virtual
// machines, or of a tunnel. Other hosts are less likely to be reached through it.
func HostOnly(name string) bool {
	return slices.ContainsFunc([]string{"docker", "br-", "virbr", "cni", "podman", "lxc", "lxd", "tun", "tap", "wg"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func firstMatch(patterns []string, name string, address netip.Addr) int {
	for i, pattern := range patterns {
		subnet, _ := netip.ParsePrefix(pattern)
		if named, _ := path.Match(pattern, name); named || subnet.Contains(address) || pattern == address.String() {
			return i
		}
	}
	return -1
}
