package pmi

// The answers of mpiexec's agent to a process that claims to be a rank, and names the inode of the socket in its PMI_FD.
const (
	UseDescriptor = 'd' // it is the rank, and PMI_FD leads to the launcher
	UseConnection = 'c' // it is the rank, and this connection goes on as its line to the launcher
	Taken         = 't' // another process is the rank, so this one is a job of its own
	Foreign       = 'f' // PMI_FD belongs to a launcher that the rank has started
)
