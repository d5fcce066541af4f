package network

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/internal/launch/place"
	"mpigo/internal/tool"
)

var debugLevel = tool.Declare(tool.Setting{
	Name: "DEBUG", Kind: tool.Integer, Default: "0", Aliases: []string{"I_MPI_DEBUG"}, Verbosity: tool.UserBasic,
	Help: "From 1, rank 0 prints the version, the ABI and the providers in use at start-up; " +
		"from 4, also each rank's process id, host and CPUs.",
})

const (
	rankTableLevel = 4
	bannerKey      = "banner"
	bannerRow      = "%-8v%-9v%-20v %v"
)

// offerBannerRow comes before the fence of start-up. The table so needs no fence of its own,
// which would hang a job whose ranks differ in their level.
func (n *Network) offerBannerRow() {
	if n.config.Settings.Int(debugLevel) < rankTableLevel {
		return
	}
	host, _ := os.Hostname()
	cpus := "{" + place.FormatCPUs(place.ThisMachine().CPUs) + "}"
	n.config.Job.Put(bannerKey, fmt.Sprintf(bannerRow, n.Place.Rank, unix.Getpid(), host, cpus)) // the fence reports a failure
}

// printBanner leaves out the ranks that have not started MPI, which a session does not wait for.
func (n *Network) printBanner() {
	level := n.config.Settings.Int(debugLevel)
	if level < 1 || n.Place.Rank != 0 || n.bannerShown {
		return
	}
	n.bannerShown = true
	lines := []string{"mpigo " + tool.Version, "ABI: " + cmp.Or(n.config.ABI, "Go"), "provider: " + n.transports()}
	if level >= rankTableLevel {
		lines = append(lines, fmt.Sprintf(bannerRow, "Rank", "Pid", "Node name", "Pin cpu"))
		for rank := range n.Place.Size {
			if row, err := n.config.Job.Get(rank, bannerKey); err == nil {
				lines = append(lines, row)
			}
		}
	}
	const prefix = "[0] MPI startup(): "
	fmt.Fprintln(tool.Stdout, prefix+strings.Join(lines, "\n"+prefix))
}
