package mpi

import (
	"slices"

	"mpigo/internal/contextid"
	"mpigo/internal/mpierr"
	"mpigo/runtime/info"
)

// A SplitType says what the members of each part of a split have in common.
type SplitType int

// The split types.
const (
	SplitNone           SplitType = Undefined // this process is in no part
	SplitShared         SplitType = 221       // memory
	SplitHardware       SplitType = 222       // the largest hardware that not all have in common
	SplitGuidedHardware SplitType = 223       // the hardware in the hint mpi_hw_resource_type
	SplitGuidedResource SplitType = 224       // that, or the process set in the hint mpi_pset_name
)

const (
	hardwareKey   = "mpi_hw_resource_type"
	processSetKey = "mpi_pset_name"
)

// SplitType is Split by what processes have in common. It returns nil to a process that is not
// confined to one instance of that. SplitHardware writes the type that it chose into hints.
func (c *Comm) SplitType(kind SplitType, key int, hints *info.Info) (*Comm, error) {
	// A rank that gives SplitNone cannot know how many colors the others need, so all give room for the most.
	answer := append(slices.Repeat([]int64{Undefined}, len(resources)), int64(key))
	if err := c.chooseColors(answer, kind, hints); err != nil {
		return nil, c.refuseAllgather(len(answer), err)
	}
	ours, theirs, err := c.allgatherAnswers(answer...)
	if err != nil {
		return nil, err
	}
	if kind != SplitHardware {
		return c.splitBy(ours, theirs, 0).withHints(hints), nil
	}
	everybody := slices.Concat(ours, theirs)
	for level, r := range resources {
		if slices.ContainsFunc(everybody, func(other []int64) bool { return other[level] != answer[level] }) {
			part := c.splitBy(ours, theirs, level)
			if part != nil && hints != nil {
				hints.Set(hardwareKey, resourceScheme+r.name)
			}
			return part.withHints(hints), nil
		}
	}
	c.nextContext() // to stay in step with the others
	return nil, nil
}

// chooseColors sets the first color, or for SplitHardware one for each resource.
func (c *Comm) chooseColors(colors []int64, kind SplitType, hints *info.Info) error {
	p := c.process
	hardware, byHardware := hints.Get(hardwareKey)
	set, bySet := hints.Get(processSetKey)
	switch guided := kind == SplitGuidedHardware || kind == SplitGuidedResource; {
	case kind == SplitGuidedResource && byHardware && bySet:
		return mpierr.Info.New("the info object has both %s and %s; give one", hardwareKey, processSetKey)
	case kind == SplitShared || guided && hardware == "mpi_shared_memory":
		colors[0] = p.sharedMemoryColor()
	case kind == SplitHardware:
		b := currentBinding()
		for level, r := range resources {
			colors[level] = p.hardwareColor(b, r)
		}
	case guided && resourceNamed(hardware) >= 0:
		colors[0] = p.hardwareColor(currentBinding(), resources[resourceNamed(hardware)])
	case kind == SplitGuidedResource && bySet && c.Session() != nil:
		if g, err := c.Session().Group(set); err == nil {
			colors[0] = colorOf(contextid.Named(0, g.fingerprint()))
		}
	case !guided && kind != SplitNone:
		return mpierr.Arg.New("%d is not a valid split type", kind)
	}
	return nil
}

func colorOf(hash uint64) int64 { return int64(hash >> 1) }

// hostColor returns a color that differs between hosts, and between the parts of one.
func (p *Process) hostColor(part int) int64 {
	return colorOf(contextid.Derive(contextid.Named(uint64(p.network.Host(p.place.Rank)), p.place.Job), uint64(part)))
}

func (p *Process) sharedMemoryColor() int64 {
	if p.Shared() == nil && p.config.Provider == nil { // the ranks of this host may not share any
		return p.hostColor(p.place.Rank)
	}
	return p.hostColor(-1)
}

func (p *Process) hardwareColor(b binding, r resource) int64 {
	if instance, _ := b.instance(r); instance != Undefined {
		return p.hostColor(instance)
	}
	return Undefined
}
