package bind

import (
	"mpigo/capi/abi"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

// checkStatus refuses a NULL status under an ABI where that is not MPI_STATUS_IGNORE.
func (l *Library) checkStatus(address word) {
	if address != l.statusIgnore {
		nonNull(address, "status")
	}
}

// storeStatus leaves the error field alone, as the standard asks of all but the calls on many requests.
func (l *Library) storeStatus(address word, s mpi.Status) {
	if address != l.statusIgnore {
		l.writeStatus(address, s)
	}
}

func (l *Library) writeStatus(address word, s mpi.Status) {
	source, tag := word(s.Source), word(s.Tag)
	if s.Source == mpi.AnySource && s.Tag == mpi.AnyTag {
		source, tag = l.anySource, l.anyTag
	} else if s.Source|s.Tag < 0 {
		source, tag = l.choiceWord(abi.Ranks, s.Source), l.choiceWord(abi.Tags, s.Tag)
	}
	store(address+l.status.Source, 4, source)
	store(address+l.status.Tag, 4, tag)
	store(address+l.status.Private, 8, word(s.Bytes)<<1|truth(s.Cancelled))
}

func (l *Library) storeStatusError(address word, err error) {
	if address != l.statusIgnore {
		store(address+l.status.Error, 4, l.errorCode(err))
	}
}

// loadStatus accepts any source and tag: a user may have filled in only the count.
func (l *Library) loadStatus(address word) mpi.Status {
	if address == l.statusIgnore || address == 0 {
		refuse(mpierr.Arg, "the status is NULL or MPI_STATUS_IGNORE")
	}
	source, tag := int(*at[int32](address + l.status.Source)), int(*at[int32](address + l.status.Tag))
	if source|tag < 0 {
		source, _ = abi.Ranks.Translate(source, l.abi, abi.Standard)
		tag, _ = abi.Tags.Translate(tag, l.abi, abi.Standard)
	}
	private := load(address+l.status.Private, 8)
	return mpi.Status{Source: source, Tag: tag, Bytes: int(private >> 1), Cancelled: private&1 != 0}
}

// statusAt returns the address of a status in an array, which may be MPI_STATUSES_IGNORE.
func (l *Library) statusAt(array word, i int) word {
	if array == l.statusIgnore {
		return array
	}
	return array + word(i)*l.status.Size
}

// statusField returns one of the public fields of the caller's status.
func (l *Library) statusField(address, offset word) *int32 {
	l.loadStatus(address)
	return at[int32](address + offset)
}
