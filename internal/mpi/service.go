package mpi

// Service returns the process's one T, which start makes at the first call. It is where a package
// built on this one keeps what its objects share.
func Service[T any](p *Process, start func(*Process) *T) *T {
	for _, service := range p.services {
		if found, ok := service.(*T); ok {
			return found
		}
	}
	made := start(p)
	p.services = append(p.services, made)
	return made
}
