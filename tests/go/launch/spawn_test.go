package launch

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/boot/pmi"
	"mpigo/tests/job"
)

type dynamicJob interface {
	boot.Job
	boot.Spawner
	boot.Directory
}

var roles = map[string]func(dynamicJob, []string){"parent": parent, "child": child}

var heirloom = strings.Repeat(awkward, 40)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func playRole(role func(dynamicJob, []string), args []string) {
	j, err := boot.Join(os.Environ(), nil, nil)
	must(err)
	role(j.(dynamicJob), args)
	must(j.Close())
}

// parent spawns three children, which get its argument, and waits until they have published a name.
func parent(j dynamicJob, args []string) {
	must(j.Publish("the parent", awkward))
	fmt.Println("spawned:", j.Place().Spawned, "twice:", j.Publish("the parent", "other") != nil)
	err := j.Spawn([]pmi.Command{{Program: "sleep", Args: []string{"600"}, Ranks: 1}, {Program: "no-such-thing", Ranks: 2}}, nil)
	fmt.Println("named:", err != nil && strings.Contains(err.Error(), "no-such-thing: no such program"))
	must(j.Spawn([]pmi.Command{
		{Program: self, Args: []string{"child", args[0]}, Ranks: 2, Hints: map[string]string{"wdir": "/usr"}},
		{Program: self, Args: []string{"child", "third"}, Ranks: 1, Hints: map[string]string{"wdir": "/", "host": "localhost"}},
	}, map[string]string{"port": heirloom}))
	for _, err := j.Lookup("done"); err != nil; _, err = j.Lookup("done") {
		time.Sleep(10 * time.Millisecond)
	}
	must(j.Unpublish("the parent"))
	fmt.Println("gone:", j.Unpublish("the parent") != nil)
}

func child(j dynamicJob, args []string) {
	if args[0] == "die" {
		os.Exit(4)
	}
	inherited, err := j.Inherited("port")
	must(err)
	port, err := j.Lookup("the parent")
	must(err)
	p := j.Place()
	dir, _ := os.Getwd()
	fmt.Printf("%d/%d app %d %q in %s %t\n", p.Rank, p.Size, p.App, args[0], dir, p.Spawned && inherited == heirloom && port == awkward)
	must(j.Fence())
	if p.Rank == 0 {
		must(j.Publish("done", "yes"))
	}
}

func TestSpawn(t *testing.T) {
	t.Parallel()
	path := "PATH=" + job.Path("build/bin") + ":" + os.Getenv("PATH")
	for _, starter := range []string{launcher, "env", "mpiexec.mpich -n 1"} {
		r := isolated(under(starter, self, "parent", awkward).With(path)).Succeed(t)
		wantLines(t, r.Stdout, "spawned: false twice: true", "named: true", "gone: true", `2/3 app 1 "third" in / true`,
			fmt.Sprintf("0/3 app 0 %q in /usr true", awkward), fmt.Sprintf("1/3 app 0 %q in /usr true", awkward))
	}
	const verdict = "of spawned job 2 on "
	mpiexec(self, "parent", "die").Run(t).EndedWith(t, 4, verdict, "exited with status 4")
	under(self, "parent", "die").With(path).Run(t).EndedWith(t, -1, verdict)
}
