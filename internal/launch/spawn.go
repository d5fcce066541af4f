package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"mpigo/internal/boot/pmi"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/wire"
)

// spawn takes one command of a spawn request. After the last it starts them as a new world; the
// reply follows when all have started, or one cannot.
func (j *job) spawn(r *rank, request pmi.Line) string {
	command, preput := pmi.ParseCommand(request)
	program, err := j.spawnedProgram(r, command)
	if err != nil && r.spawnErr == nil {
		r.spawnErr = err
	}
	r.spawning = append(r.spawning, program)
	if request.Int("spawnssofar", 1) < request.Int("totspawns", 1) {
		return ""
	}
	programs, err := r.spawning, r.spawnErr
	r.spawning, r.spawnErr = nil, nil
	if j.stopping {
		err = errors.New("the job is ending")
	}
	if err == nil {
		err = j.startUnmeasured(&world{spawner: r, values: preput}, programs)
	}
	if err != nil {
		return refusal(err.Error())
	}
	return ""
}

func refusal(reason string) string {
	return "spawn_result rc=1 msg=" + pmi.Escape(reason[:min(len(reason), pmi.MaxValue/3)])
}

func (j *job) spawnedProgram(spawner *rank, c pmi.Command) (p Program, err error) {
	p = Program{Ranks: c.Ranks, Args: append([]string{c.Program}, c.Args...), Dir: c.Hints["wdir"], Path: c.Hints["path"]}
	if !filepath.IsAbs(p.Dir) {
		p.Dir = filepath.Join(spawner.dir, p.Dir)
	}
	p.Env = strings.FieldsFunc(c.Hints["env"], func(r rune) bool { return r == '\n' })
	if c.Ranks < 1 {
		return p, fmt.Errorf("%d is not a number of processes", c.Ranks)
	}
	for _, key := range []string{"host", "hosts"} {
		if list := c.Hints[key]; list != "" {
			p.Hosts, err = place.ParseHosts(list)
		}
	}
	return p, err
}

func (j *job) started(w *world) {
	w.starting--
	if w.starting == 0 && w.spawner != nil {
		w.spawner.reply("cmd=spawn_result rc=0")
	}
}

// withdraw undoes a spawn of which some part cannot start. The job goes on.
func (j *job) withdraw(w *world, reason string) {
	if w.withdrawn {
		return
	}
	w.discard()
	w.spawner.reply("cmd=" + refusal(reason))
}

func (w *world) discard() {
	w.withdrawn = true
	for _, r := range w.ranks {
		r.host.send(wire.Message{Kind: wire.Signal, Process: r.process, Number: int(unix.SIGKILL)})
	}
}

// checkSpawn tells a spawner that waits for a world, which it knows by a value that it left there,
// whether a rank has died, or exited without using MPI. That undoes the spawn.
func (j *job) checkSpawn(spawner *rank, key, value string) string {
	for _, r := range j.ranks {
		if w := r.world; w.spawner == spawner && (!r.joined || r.dead) && slices.Contains(w.absent, r) && w.values[key] == value {
			w.discard()
			return "check_spawn_result rc=0 absent=" + pmi.Escape(r.String())
		}
	}
	return "check_spawn_result rc=0"
}

// adoptParent makes the singleton that started this mpiexec rank 0 of the first world.
func (j *job) adoptParent() {
	unix.CloseOnExec(pmi.AdoptionDescriptor)
	socket, w := os.NewFile(pmi.AdoptionDescriptor, "pmi"), &world{}
	j.register(w)
	w.values[pmi.MappingKey] = pmi.FormatMapping([]int{0})
	r := j.addRank(w, j.host("localhost"), 0)
	r.dir, _ = os.Getwd()
	r.reply = func(line string) { socket.WriteString(line + "\n") }
	j.parent, j.parentPid = r, os.Getppid()
	go func() {
		for {
			data := make([]byte, pmi.MaxLine)
			n, err := socket.Read(data)
			if err != nil {
				break
			}
			j.events <- func() { j.serve(r, data[:n]) }
		}
		j.events <- func() {
			j.markEnded(r)
			if !r.left {
				j.fail(1, "%v, which spawned the others, ended without calling MPI_Finalize", r)
			}
		}
	}()
}

// releaseParent ends an adopted singleton that would wait for ever for its children.
func (j *job) releaseParent() {
	if r := j.parent; r != nil && !r.left && os.Getppid() == j.parentPid {
		unix.Kill(j.parentPid, unix.SIGTERM)
	}
}
