package launch

import (
	"fmt"
	"net/netip"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch/place"
)

// UseAllocation takes the hosts, and the way to reach them, from the batch job that we are in, unless the plan has its own.
func (p *Plan) UseAllocation(environ []string) error {
	allocation, err := place.ReadAllocation(func(name string) string { return boot.Getenv(environ, name) })
	if err != nil && p.Hosts == nil {
		return fmt.Errorf("%w; name the hosts with -hosts", err)
	}
	if p.Launcher == "" && p.RemoteShell == nil {
		p.Launcher = Launcher(allocation.System)
	}
	if p.Hosts == nil {
		p.Hosts = allocation.Hosts
	}
	p.nodes = map[string]string{}
	for _, host := range allocation.Hosts {
		p.nodes[strings.ToLower(host.Name)] = host.Name
		if short := shortName(host.Name); p.nodes[short] == "" {
			p.nodes[short] = host.Name
		}
	}
	return nil
}

func (p *Plan) inBatchJob() bool { return len(p.nodes) > 0 }

// shortName returns a host's name without its domain, in lower case.
func shortName(name string) string {
	if _, err := netip.ParseAddr(name); err != nil {
		name, _, _ = strings.Cut(name, ".")
	}
	return strings.ToLower(name)
}

// nodeOf returns what the batch system calls a host, or "" if that is outside the allocation.
// Without an allocation, a launcher that the user has chosen is given every name.
func (p *Plan) nodeOf(name string) string {
	if len(p.nodes) == 0 {
		return name
	}
	if node := p.nodes[strings.ToLower(name)]; node != "" {
		return node
	}
	return p.nodes[shortName(name)]
}
