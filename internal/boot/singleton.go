package boot

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"syscall"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/procfs"
)

// A singleton is a job of one process that no launcher started. To spawn, it starts an mpiexec
// that adopts it.
type singleton struct {
	environ  []string
	values   map[string]string
	names    map[string]string // until there is a launcher
	launcher *client
}

func newSingleton(environ []string) *singleton {
	return &singleton{environ: environ, values: map[string]string{}, names: map[string]string{}}
}

func (*singleton) Place() Place { return Place{Job: "singleton", Size: 1, Hosts: []int{0}} }
func (*singleton) Fence() error { return nil }

func (s *singleton) Abort(status int) {
	if s.launcher != nil {
		s.launcher.Abort(status)
	}
}

func (s *singleton) Close() error {
	if s.launcher != nil {
		return s.launcher.Close()
	}
	return nil
}

func (s *singleton) Put(key, value string) error {
	s.values[key] = value
	return nil
}

func (s *singleton) Get(rank int, key string) (string, error) {
	if value, ok := s.values[key]; ok && rank == 0 {
		return value, nil
	}
	return "", fmt.Errorf("rank %d has published no %s", rank, key)
}

func (*singleton) Inherited(string) (string, error) {
	return "", errors.New("this job was not spawned")
}

func (s *singleton) Spawn(commands []pmi.Command, inherited map[string]string) error {
	if s.launcher == nil {
		if err := s.startLauncher(); err != nil {
			return fmt.Errorf("spawning needs mpigo's mpiexec, beside the library or first in PATH: %w", err)
		}
	}
	return s.launcher.Spawn(commands, inherited)
}

func (s *singleton) CheckSpawned(key, value string) error {
	if s.launcher == nil {
		return nil
	}
	return s.launcher.CheckSpawned(key, value)
}

func (s *singleton) startLauncher() error {
	mpiexec, err := FindProgram("mpiexec", "/", ownCommands()+":"+Getenv(s.environ, "PATH"))
	if err != nil {
		return err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	files := []uintptr{^uintptr(0), 1, 2, pmi.AdoptionDescriptor: uintptr(pair[1])}
	_, err = syscall.ForkExec(mpiexec, []string{mpiexec, pmi.AdoptionOption}, &syscall.ProcAttr{Env: s.environ, Files: files})
	unix.Close(pair[1])
	launcher := newClient(pair[0], s.environ)
	launcher.place.Size = 1
	if err == nil {
		err = launcher.introduce()
	}
	for service, port := range s.names {
		if err == nil {
			err = launcher.Publish(service, port)
		}
	}
	if err != nil {
		unix.Close(pair[0])
		return err
	}
	s.launcher = launcher
	return nil
}

// ownCommands returns the bin folder beside the one from which this code was loaded.
func ownCommands() string {
	code := uint64(reflect.ValueOf(Getenv).Pointer())
	for _, m := range procfs.Mappings(procfs.Self) {
		if m.Start <= code && code < m.End && m.Path != "" {
			return filepath.Join(m.Path, "../../bin")
		}
	}
	return ""
}

func (s *singleton) Publish(service, port string) error {
	if s.launcher != nil {
		return s.launcher.Publish(service, port)
	}
	if _, exists := s.names[service]; exists {
		return alreadyPublished(service)
	}
	s.names[service] = port
	return nil
}

func (s *singleton) Lookup(service string) (string, error) {
	if s.launcher != nil {
		return s.launcher.Lookup(service)
	}
	if port, exists := s.names[service]; exists {
		return port, nil
	}
	return "", unpublished(service)
}

func (s *singleton) Unpublish(service string) error {
	if s.launcher != nil {
		return s.launcher.Unpublish(service)
	}
	_, err := s.Lookup(service)
	delete(s.names, service)
	return err
}
