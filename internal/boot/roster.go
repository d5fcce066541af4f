package boot

import (
	"encoding/base64"
	"fmt"
	"strings"

	"mpigo/internal/boot/pmi"
)

// A Stage says how far a rank has come in joining its job.
type Stage int

// The stages, in order. A rank goes only as far as it and its peers need.
const (
	Absent    Stage = iota
	Arrived         // it has entered its host's shared memory, and the census
	Listening       // it has published its addresses
	Exposed         // some of which other hosts and containers can reach
)

// SecretSize is the length of a job's secret.
const SecretSize = 48

// A Roster is the line to a launcher that keeps track of the ranks' stages, as only ours does. No rank then
// leads, and none need wait for another that it does not talk to.
type Roster struct{ client *client }

// RosterOf returns nil if the job's launcher keeps none.
func RosterOf(job Job) *Roster {
	if c, ok := job.(*client); ok && c.underMpiexec() {
		return &Roster{c}
	}
	return nil
}

// Secret returns the job's secret, which the launcher has drawn.
func (r *Roster) Secret() (string, error) { return r.askForBytes("cmd=get_secret") }

// Reach tells of this rank's stage. If together is set, it returns when all ranks have come as far.
func (r *Roster) Reach(stage Stage, together bool) error {
	entry := ""
	if stage == Arrived {
		entry = base64.RawURLEncoding.EncodeToString([]byte(ownEntry()))
	}
	_, err := r.client.ask("cmd=reach stage=%d together=%t entry=%s", stage, together, entry)
	return err
}

// Census returns what is known of the ranks that have arrived.
func (r *Roster) Census() (Census, error) {
	text, err := r.askForBytes("cmd=get_census")
	if err != nil {
		return Census{}, err
	}
	return decodeCensus(text)
}

// Lacking drops ranks from the front of a list for as long as they have reached a stage, and returns the rest.
// If they are needed, the launcher ends the job for one that has exited before.
func (r *Roster) Lacking(stage Stage, ranks []int32, needed bool) ([]int32, error) {
	for len(ranks) > 0 {
		list, listed := formatRuns(ranks)
		reply, err := r.client.ask("cmd=count_reached stage=%d needed=%t ranks=%s", stage, needed, list)
		if err != nil {
			return ranks, err
		}
		reached := min(reply.Int("count", 0), listed)
		ranks = ranks[reached:]
		if reached < listed {
			break
		}
	}
	return ranks, nil
}

// formatRuns writes as many ranks as fit a request, as in "0:4,9:1", where each run is a first rank and a length.
func formatRuns(ranks []int32) (list string, listed int) {
	var text strings.Builder
	for listed < len(ranks) && text.Len() < pmi.MaxLine/2 {
		length := 1
		for listed+length < len(ranks) && ranks[listed+length] == ranks[listed]+int32(length) {
			length++
		}
		fmt.Fprintf(&text, ",%d:%d", ranks[listed], length)
		listed += length
	}
	return text.String()[1:], listed
}

func (r *Roster) askForBytes(request string) (string, error) {
	reply, err := r.client.ask("%s", request)
	if err != nil {
		return "", err
	}
	value, err := base64.RawURLEncoding.DecodeString(reply["value"])
	return string(value), err
}
