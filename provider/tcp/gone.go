package tcp

// Gone makes the link a provider.ExitDetector. A connection is given up only when all that it brought has been read.
func (l *link) Gone() bool { return l.state == gone }
