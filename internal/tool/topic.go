package tool

import (
	"slices"
	"strings"
)

// A Topic is a heading in the list of settings, and a category of the tool interface.
type Topic struct {
	Name, Help string
	words      []string // one of which is in the name of each of its settings
}

// The topics.
var (
	General     = &Topic{"general", "Starting, ending and compiling.", nil}
	Messages    = &Topic{"messages", "Matching, protocols and waiting.", []string{"EAGER", "UNEXPECTED", "DIRECT", "WAIT"}}
	Transports  = &Topic{"transports", "How bytes travel between ranks.", []string{"PROVIDER", "SHM", "TCP", "OFI", "NETWORK", "INTERFACES", "HOSTS", "BUILT", "REMOTE"}}
	Collectives = &Topic{"collectives", "The choice of collective algorithms, and their steps.", []string{"ALGORITHM", "SHORT", "COLLECTIVE"}}
	Storage     = &Topic{"windows_and_files", "One-sided communication and I/O.", []string{"RMA", "FILE"}}
	Diagnosis   = &Topic{"diagnosis", "Traces, checks and reports.", []string{"TRACE", "CHECK", "DEBUG", "HANG", "DEADLOCK", "STAT", "BACKTRACE"}}

	Topics = []*Topic{General, Transports, Diagnosis, Storage, Collectives, Messages}
)

// Topic returns the first of Topics that has a word of the setting's name.
func (s *Setting) Topic() *Topic {
	for _, t := range Topics {
		for word := range strings.SplitSeq(s.Name, "_") {
			if slices.Contains(t.words, word) {
				return t
			}
		}
	}
	return General
}
