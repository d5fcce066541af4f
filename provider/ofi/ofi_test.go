package ofi

import (
	"flag"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"mpigo/internal/tool"
	"mpigo/provider"
	"mpigo/provider/providertest"
)

// opener opens endpoints on the loopback interface. MPIGO_OFI_LIBRARY tries another libfabric.
func opener(name string, token func(rank int) uint64) providertest.Opener {
	return func(t *testing.T, ranks int) (providers []provider.Provider) {
		settings, _ := tool.Read(append(os.Environ(), "MPIGO_OFI_PROVIDER="+name, "MPIGO_NETWORK_TIMEOUT=2"))
		for rank := range ranks {
			p, err := Open(provider.FabricConfig{Rank: rank, Size: ranks, Settings: settings, Token: token(rank), OneHost: true,
				Job: 7, CPUs: []int{-1},
				Address: func(peer int) (string, error) { return providers[peer].(provider.Fabric).Address(), nil },
				Host:    func(int) string { return "here" }})
			if err != nil {
				t.Fatal(err)
			}
			if name == "shm" {
				t.Cleanup(p.(*Provider).endpoint.close)
				p = sharingMemory{p.(*Provider)}
			}
			providers = append(providers, p)
		}
		return providers
	}
}

// Within one process, endpoints of libfabric's shm use each other's mappings, so none may close before all have settled.
type sharingMemory struct{ *Provider }

func (p sharingMemory) Close() error { return p.awaitSettling() }

var providers = flag.String("providers", "tcp shm udp;ofi_rxd", "libfabric's providers to test")

func TestConformance(t *testing.T) {
	for name := range strings.FieldsSeq(*providers) {
		t.Run(name, func(t *testing.T) { providertest.Run(t, opener(name, func(int) uint64 { return 42 })) })
	}
}

func TestMessagesWithoutTheTokenAreDropped(t *testing.T) {
	j := providertest.NewJob(t, opener("tcp", func(rank int) uint64 { return uint64(rank % 2) })(t, 3))
	stranger := j.Ranks[1].Link(0).(*link)
	j.Until("room", func() bool { return stranger.Reserve(1000) != nil })
	stranger.Commit() // the job would fail the test on a frame that it did not send
	j.Until("the send", func() bool { return !stranger.busy() })
	j.Ranks[2].Send(0, 8)
	j.Drain()
	if j.Ranks[0].Provider.(*Provider).links[1] != nil {
		t.Error("the stranger was given a link")
	}
}

func TestInterfaceMatchesLibfabricsHeaders(t *testing.T) {
	if output, err := exec.Command("cc", "-fsyntax-only", "-Wall", "-Werror", "testdata/abi.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestChoiceAmongOfferings(t *testing.T) {
	at := func(name, domain, address string) offering {
		ip, _ := netip.ParseAddr(address)
		return offering{provider: name, domain: domain, address: ip}
	}
	found := []offering{at("verbs;ofi_rxm", "mlx5_0", "10.9.0.1"), at("tcp", "lo", "127.0.0.1"), at("tcp", "docker0", "172.17.0.1"),
		at("tcp", "eth0", "fe80::1"), at("tcp", "eth0", "10.0.0.1"), at("tcp", "eth1", "10.1.0.1")}
	for _, c := range []struct {
		config     provider.FabricConfig
		interfaces string
		want       []string
	}{
		{provider.FabricConfig{}, "", []string{"mlx5_0", "eth0", "eth1", "docker0", "lo"}},
		{provider.FabricConfig{}, "10.1.0.0/16,eth*", []string{"mlx5_0", "eth1", "eth0"}},
		{provider.FabricConfig{}, "^eth0,^lo", []string{"mlx5_0", "eth1", "docker0"}},
		{provider.FabricConfig{OneHost: true}, "", []string{"mlx5_0", "lo"}},
		{provider.FabricConfig{HardwareOnly: true}, "", []string{"mlx5_0"}},
	} {
		settings, _ := tool.Read([]string{"MPIGO_INTERFACES=" + c.interfaces})
		interfaces, _ := provider.ChosenInterfaces(settings)
		var got []string
		for _, o := range (chooser{config: c.config, interfaces: interfaces}).bestFirst(slices.Clone(found)) {
			got = append(got, o.domain)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v with %q: got %v, want %v", c.config, c.interfaces, got, c.want)
		}
	}
}

func TestChoiceAmongAdapters(t *testing.T) {
	adapters := provider.Adapters(fstest.MapFS{
		"class/infiniband/mlx5_1/device/net/ib1":  {},
		"class/infiniband/mlx5_10/device/net/ib2": {},
	})
	var found []offering
	for _, name := range []string{"psm3 mlx5_1", "verbs;ofi_rxd mlx5_1-dgram", "verbs;ofi_rxm mlx5_1", "verbs;ofi_rxm mlx5_10"} {
		kind, domain, _ := strings.Cut(name, " ")
		found = append(found, offering{provider: kind, domain: domain})
	}
	for choice, want := range map[string]string{
		"":            "mlx5_1 mlx5_10 mlx5_1",
		"eth0":        "mlx5_1 mlx5_10 mlx5_1",
		"ib*":         "mlx5_1 mlx5_10 mlx5_1",
		"ib2":         "mlx5_10 mlx5_10 mlx5_10",
		"mlx5_1,eth0": "mlx5_1 mlx5_1 mlx5_1",
		"^ib1":        "mlx5_10 mlx5_10 mlx5_10",
	} {
		settings, _ := tool.Read([]string{"MPIGO_INTERFACES=" + choice})
		interfaces, _ := provider.ChosenInterfaces(settings)
		var got []string
		for rank := range 3 {
			c := chooser{provider.FabricConfig{CPUs: slices.Repeat([]int{-1}, rank+1)}, interfaces, adapters}
			if best := c.bestFirst(slices.Clone(found))[0]; best.provider == "verbs;ofi_rxm" {
				got = append(got, best.domain)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with %q three ranks got %v, want %s", choice, got, want)
		}
	}
}
