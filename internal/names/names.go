// Package names is the name service: MPI_Publish_name and its kin.
//
// A name is published in two scopes: with the launcher, for the jobs that it has started on any
// host, and at an abstract socket, for all the user's jobs on this host. The first takes precedence.
package names

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot"
	"mpigo/internal/contextid"
	"mpigo/internal/mpierr"
	"mpigo/internal/network"
	"mpigo/internal/shmem"
)

// A Service is one process's use of the name service.
type Service struct {
	network *network.Network
	names   map[string]*publication
}

// New returns the service of a process.
func New(n *network.Network) *Service { return &Service{n, map[string]*publication{}} }

// directory returns nil if the launcher keeps no names.
func (s *Service) directory() boot.Directory {
	if s.network.AwaitOwnJoin() != nil {
		return nil
	}
	directory, _ := s.network.Job().(boot.Directory)
	return directory
}

// longestPublished bounds the port of a service; no ABI has room for a longer one.
const longestPublished = 1023

// A publication is one of this process's names. A goroutine answers at its listener, which is
// closed only after that has closed served: so it never accepts on a descriptor that has been reused.
type publication struct {
	withLauncher bool
	listener     int // or -1, if another job has the name on this host
	served       chan struct{}
}

// Publish lets others find a port by the name of a service, until Unpublish or this process's end.
func (s *Service) Publish(service, port string) error {
	switch {
	case service == "":
		return mpierr.Service.New("the name of the service is empty")
	case port == "" || len(port) > longestPublished:
		return mpierr.Port.New("the port's name has %d bytes, not 1 to %d", len(port), longestPublished)
	case s.names[service] != nil:
		return mpierr.Service.New("the service %q is already published", service)
	}
	var launcherErr error
	pub := new(publication)
	if directory := s.directory(); directory != nil {
		launcherErr = directory.Publish(service, port)
		if launcherErr == nil {
			pub.withLauncher = true
		} else if _, err := directory.Lookup(service); err == nil {
			return mpierr.Service.New("the service %q is already published", service)
		}
	}
	if err := pub.serve(service, port); err != nil && !pub.withLauncher {
		return mpierr.Service.New("cannot publish the service %q: %w", service, cmp.Or(launcherErr, err))
	}
	s.names[service] = pub
	return nil
}

// Unpublish withdraws a name that this process has published.
func (s *Service) Unpublish(service string) error {
	pub := s.names[service]
	if pub == nil {
		return mpierr.Service.New("this process has not published a service %q", service)
	}
	delete(s.names, service)
	if pub.listener >= 0 {
		unix.Shutdown(pub.listener, unix.SHUT_RDWR)
		<-pub.served
		unix.Close(pub.listener)
	}
	if pub.withLauncher {
		if err := s.directory().Unpublish(service); err != nil {
			return mpierr.Service.New("%w", err)
		}
	}
	return nil
}

// Lookup returns the port that is published for a service.
func (s *Service) Lookup(service string) (port string, err error) {
	if directory := s.directory(); directory != nil && service != "" {
		if port, err := directory.Lookup(service); err == nil {
			return port, nil
		}
	}
	if port := lookUpOnHost(service); port != "" {
		return port, nil
	}
	return "", mpierr.Name.New("no service %q is published by this launcher's jobs, or by this user on this host", service)
}

func serviceAddress(service string) *unix.SockaddrUnix {
	return &unix.SockaddrUnix{Name: fmt.Sprintf("@mpigo-name-%d-%x-%x", os.Geteuid(), contextid.Named(1, service), contextid.Named(2, service))}
}

// serve answers in a goroutine, so that a lookup need not wait for this process to call MPI.
func (pub *publication) serve(service, port string) error {
	pub.listener = -1
	listener, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	if err = unix.Bind(listener, serviceAddress(service)); err == nil {
		err = unix.Listen(listener, unix.SOMAXCONN)
	}
	if err != nil {
		unix.Close(listener)
		return err
	}
	pub.listener, pub.served = listener, make(chan struct{})
	go func() {
		defer close(pub.served)
		for {
			switch asker, _, err := unix.Accept4(listener, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK); {
			case err == unix.EINVAL || err == unix.EBADF: // it has been shut down
				return
			case err != nil:
				time.Sleep(time.Millisecond)
			default:
				if shmem.SameUser(asker) {
					unix.Send(asker, []byte(port), unix.MSG_NOSIGNAL)
				}
				unix.Close(asker)
			}
		}
	}()
	return nil
}

// lookUpOnHost returns "" if no process of this user answers for the service.
func lookUpOnHost(service string) string {
	const limit = 5 * time.Second // the publisher may be stopped in a debugger
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(socket)
	if unix.Connect(socket, serviceAddress(service)) != nil || !shmem.SameUser(socket) {
		return ""
	}
	port := make([]byte, longestPublished)
	for start := time.Now(); time.Since(start) < limit; {
		unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 100)
		if n, err := unix.Read(socket, port); err != unix.EAGAIN && err != unix.EINTR {
			return string(port[:max(n, 0)])
		}
	}
	return ""
}
