package tcp

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"mpigo/provider"
)

// A localAddress is one address of an interface that is up.
type localAddress struct {
	name   string
	subnet netip.Prefix // with the address in it
}

func (a localAddress) String() string { return a.name + " " + a.subnet.Addr().String() }

func (a localAddress) hostOnly() bool { return provider.HostOnly(a.name) }

func localAddresses() ([]localAddress, error) {
	names := map[uint32]string{}
	err := askKernel(unix.RTM_GETLINK, unix.RTM_NEWLINK, func(header []byte, attributes map[uint16][]byte) {
		if flags := binary.NativeEndian.Uint32(header[8:]); flags&unix.IFF_UP != 0 {
			names[binary.NativeEndian.Uint32(header[4:])] = unix.ByteSliceToString(attributes[unix.IFLA_IFNAME])
		}
	})
	if err != nil {
		return nil, err
	}
	found := []localAddress{}
	err = askKernel(unix.RTM_GETADDR, unix.RTM_NEWADDR, func(header []byte, attributes map[uint16][]byte) {
		address, ok := netip.AddrFromSlice(attributes[unix.IFA_LOCAL])
		if !ok {
			address, ok = netip.AddrFromSlice(attributes[unix.IFA_ADDRESS])
		}
		name, up := names[binary.NativeEndian.Uint32(header[4:])]
		usable := header[2]&(unix.IFA_F_TENTATIVE|unix.IFA_F_DADFAILED) == 0 && !(address.Is6() && address.IsLinkLocalUnicast())
		if ok && up && usable {
			found = append(found, localAddress{name, netip.PrefixFrom(address, int(header[1]))})
		}
	})
	return found, err
}

func askKernel(request int, reply uint16, each func(header []byte, attributes map[uint16][]byte)) error {
	table, err := syscall.NetlinkRIB(request, unix.AF_UNSPEC)
	if err != nil {
		return fmt.Errorf("listing the network interfaces: %w", err)
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	for _, m := range messages {
		if list, err := syscall.ParseNetlinkRouteAttr(&m); err == nil && m.Header.Type == reply {
			attributes := map[uint16][]byte{}
			for _, a := range list {
				attributes[a.Attr.Type] = a.Value
			}
			each(m.Data, attributes)
		}
	}
	return err
}

func (p *Provider) ownAddresses() (_ []localAddress, err error) {
	if p.own == nil {
		p.own, err = localAddresses()
	}
	return p.own, err
}

func rankOf(last bool) int {
	if last {
		return 1
	}
	return 0
}

// offered returns the addresses that other hosts are to try, best first.
func (p *Provider) offered() ([]netip.Addr, error) {
	all, err := p.ownAddresses()
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("ranks on other hosts or in other containers must reach this one, but it sees no network interface on host %s", p.card.HostName)
	}
	choice := func(a localAddress) int { return p.choice.Rank(a.name, a.subnet.Addr()) }
	usable := slices.DeleteFunc(slices.Clone(all), func(a localAddress) bool { return choice(a) < 0 })
	if len(usable) == 0 {
		return nil, fmt.Errorf("%v leaves no network interface on host %s, which has %v", p.choice, p.card.HostName, all)
	}
	// A launcher may call one host by two names, so loopback serves if there is nothing else.
	if outer := slices.DeleteFunc(slices.Clone(usable), func(a localAddress) bool { return a.subnet.Addr().IsLoopback() }); len(outer) > 0 {
		usable = outer
	}
	slices.SortStableFunc(usable, func(a, b localAddress) int {
		return cmp.Or(choice(a)-choice(b), rankOf(a.hostOnly())-rankOf(b.hostOnly()),
			rankOf(a.subnet.Addr().Is6())-rankOf(b.subnet.Addr().Is6()))
	})
	var addresses []netip.Addr
	for _, a := range usable[:min(len(usable), mostAddresses)] {
		addresses = append(addresses, a.subnet.Addr())
	}
	return addresses, nil
}

// targets returns where to call a process, best first. With none, it has to call us.
func (p *Provider) targets(card Card) (targets []target) {
	here := card.Host == p.card.Host
	if here && (card.ID.Job != p.card.ID.Job || card.Port == 0) {
		return []target{{name: card.socketName()}}
	}
	addresses := append([]netip.Addr{loopback}, card.Addresses...)
	if !here {
		own, _ := p.ownAddresses() // they only improve the order
		addresses = likeliestFirst(card.Addresses, own, p.choice.Ordered())
	}
	for _, address := range addresses {
		targets = append(targets, target{address: netip.AddrPortFrom(address, card.Port)})
	}
	return targets
}

// likeliestFirst puts another host's addresses on a subnet of ours first, unless the user has
// ordered them, and last those that this host has too, as each has the same docker0.
func likeliestFirst(theirs []netip.Addr, own []localAddress, ordered bool) []netip.Addr {
	distance := func(address netip.Addr) int {
		switch {
		case slices.ContainsFunc(own, func(a localAddress) bool { return a.subnet.Addr() == address }):
			return 2
		case ordered || slices.ContainsFunc(own, func(a localAddress) bool { return a.subnet.Contains(address) && !a.hostOnly() }):
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(theirs), func(a, b netip.Addr) int { return distance(a) - distance(b) })
}
