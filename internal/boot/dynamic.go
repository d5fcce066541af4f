package boot

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mpigo/internal/boot/pmi"
)

// A Spawner is a Job whose launcher can start more jobs.
type Spawner interface {
	// Spawn starts the commands as one new job, all or none, and returns without waiting for it to join.
	Spawn(commands []pmi.Command, inherited map[string]string) error
	// CheckSpawned fails if the launcher knows that the job that inherits this value will never join.
	CheckSpawned(key, value string) error
	// Inherited returns one of the values that this job was spawned with.
	Inherited(key string) (string, error)
}

// A Directory is a Job whose launcher keeps names, for all the jobs that it has started.
type Directory interface {
	// Publish fails if the service is already published.
	Publish(service, port string) error
	// Lookup and Unpublish fail if it is not.
	Lookup(service string) (port string, err error)
	Unpublish(service string) error
}

// inheritedRank stands for the parent in the keys of inherited values.
const inheritedRank = -1

func (c *client) Spawn(commands []pmi.Command, inherited map[string]string) error {
	if c.underSlurm {
		return errors.New("processes cannot be spawned under srun; start the job with mpiexec inside the allocation")
	}
	if len(commands) == 0 {
		return errors.New("there is no command to spawn")
	}
	preput := map[string]string{}
	for key, value := range inherited {
		for n, part := range pieces(value) {
			preput[pieceKey(inheritedRank, key, n)] = part
		}
	}
	var requests []string
	for i, command := range commands {
		prepared, err := c.prepare(command)
		if err != nil {
			return err
		}
		requests = append(requests, prepared.Format(i, len(commands), preput, c.underMpiexec()))
	}
	_, err := c.exchange("spawn", strings.Join(requests, ""))
	return err
}

func (c *client) CheckSpawned(key, value string) error {
	if !c.underMpiexec() {
		return nil
	}
	parts := pieces(value)
	last := len(parts) - 1
	reply, err := c.ask("cmd=check_spawn key=%s value=%s", pieceKey(inheritedRank, key, last), parts[last])
	if err == nil && reply["absent"] != "" {
		err = fmt.Errorf("%s exited without calling MPI_Init", pmi.Unescape(reply["absent"]))
	}
	return err
}

// prepare makes a command independent of this process's working folder.
func (c *client) prepare(command pmi.Command) (pmi.Command, error) {
	p := pmi.Command{Program: command.Program, Args: command.Args, Ranks: command.Ranks, Hints: map[string]string{}}
	here, err := os.Getwd()
	if err != nil {
		return p, err
	}
	dir := command.Hints["wdir"]
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(here, dir)
	}
	path := command.Hints["path"] + ":" + Getenv(c.environ, "PATH")
	found, err := FindProgram(p.Program, dir, path)
	if err != nil && dir != here {
		found, _ = FindProgram(p.Program, here, path)
	}
	p.Program = cmp.Or(found, p.Program)
	if c.underMpiexec() {
		maps.Copy(p.Hints, command.Hints)
	}
	p.Hints["wdir"] = dir
	if c.underMpiexec() {
		return p, nil
	}
	// Hydra would end the whole job for any of these.
	if command.Hints["host"] != "" {
		p.Hints["host"] = command.Hints["host"]
	} else if found == "" {
		return p, err
	} else if _, err := os.Stat(dir + "/."); err != nil {
		return p, fmt.Errorf("cannot enter the folder %s: %w", dir, errors.Unwrap(err))
	}
	if strings.ContainsAny(p.Hints["host"], "\n\\") {
		return p, fmt.Errorf("%q is not a host name", p.Hints["host"])
	}
	if words := append([]string{p.Program}, p.Args...); slices.Contains(words, "") || strings.ContainsAny(dir+strings.Join(words, ""), "\n\\") {
		p.Program, p.Args = "/bin/sh", []string{"-c", encodedScript(dir, words)}
		delete(p.Hints, "wdir")
	}
	return p, nil
}

// encodedScript returns a shell script that runs a command, in a form that every Hydra carries:
// none takes a newline, and MPICH 5's no backslash or empty argument either.
func encodedScript(dir string, words []string) string {
	script := "cd " + ShellQuote(dir) + " && exec"
	for _, word := range words {
		script += " " + ShellQuote(word)
	}
	return `eval "$(echo ` + base64.StdEncoding.EncodeToString([]byte(script)) + ` | base64 -d)"`
}

func (c *client) Inherited(key string) (string, error) { return c.Get(inheritedRank, key) }

// Publish and Unpublish look first, because Intel's Hydra reports success whatever the name's state.
func (c *client) Publish(service, port string) error {
	if _, err := c.Lookup(service); err == nil {
		return alreadyPublished(service)
	}
	_, err := c.askAboutName("publish_name", service, " port="+pmi.Escape(port))
	return err
}

func (c *client) Lookup(service string) (string, error) {
	reply, err := c.askAboutName("lookup_name", service, "")
	if err == nil && reply["port"] == "" {
		err = unpublished(service)
	}
	return pmi.Unescape(reply["port"]), err
}

func (c *client) Unpublish(service string) error {
	if _, err := c.Lookup(service); err != nil {
		return err
	}
	_, err := c.askAboutName("unpublish_name", service, "")
	return err
}

func (c *client) askAboutName(command, service, more string) (pmi.Line, error) {
	if c.underSlurm {
		return nil, errors.New("names cannot be published under srun --mpi=pmi2; start the job with mpiexec inside the allocation")
	}
	request := fmt.Sprintf("cmd=%s service=%s%s", command, pmi.Escape(service), more)
	if len(request) >= pmi.MaxValue && !c.underMpiexec() || len(more) > pmi.MaxLine-100 {
		return nil, fmt.Errorf("the service %.40q and its port are too long for the launcher", service)
	}
	reply, err := c.ask("%s", request)
	if err != nil {
		err = fmt.Errorf("service %q: %w", service, err)
	}
	return reply, err
}

func unpublished(service string) error { return fmt.Errorf("no service %q is published", service) }

func alreadyPublished(service string) error {
	return fmt.Errorf("the service %q is already published", service)
}
