package network

import (
	"fmt"
	"slices"
	"time"

	"mpigo/internal/boot"
	"mpigo/internal/shmem"
	"mpigo/internal/tool"
	"mpigo/provider"
	"mpigo/provider/shm"
)

var remoteJobs = tool.Declare(tool.Setting{
	Name: "REMOTE_JOBS", Kind: tool.Boolean, Default: "0", Verbosity: tool.UserDetail,
	Help: "Let jobs on other hosts connect to this one although it runs on one host, and so would open no network port.",
})

// RemoteJobsVariable names that setting.
func RemoteJobsVariable() string { return remoteJobs.Variable() }

const (
	secretKey    = "identity" // of rank 0
	survivalMark = "+"        // follows the secret if the job is to survive deaths
)

// fencePatience is how long Begin waits for the other ranks under a launcher that has only fences.
// They usually come at once, and the program then has its shared memory from the start.
const fencePatience = 500 * time.Millisecond

// Join joins the whole job, and waits for all its ranks.
func (n *Network) Join() (err error) {
	n.offerBannerRow()
	switch {
	case n.Simulated():
		n.providers = []provider.Provider{n.config.Provider}
	case n.roster != nil:
		err = n.joinByRoster(true)
	default:
		err = n.joinByFences()
	}
	if err != nil {
		return err
	}
	return n.noteAllMet()
}

// Begin does the part of joining that needs no other rank. Peers must be met before they are talked to.
//
// Another launcher than ours passes values only at fences of the whole job. A goroutine goes through those.
func (n *Network) Begin() error {
	if n.Simulated() || n.Place.Size == 1 {
		return n.Join()
	}
	n.offerBannerRow()
	if n.roster != nil {
		err := n.joinByRoster(false)
		n.addProvidersToEngine()
		n.printBanner()
		return err
	}
	n.joining, n.fenced = true, make(chan struct{})
	go func() {
		defer close(n.fenced)
		n.fenceErr = n.joinByFences()
	}()
	select {
	case <-n.fenced:
	case <-time.After(fencePatience):
	}
	_, err := n.adoptFencedJoin()
	return err
}

// adoptFencedJoin takes over from Begin's goroutine, if that has done.
func (n *Network) adoptFencedJoin() (done bool, err error) {
	if !n.joining {
		return true, nil
	}
	select {
	case <-n.fenced:
	default:
		return false, nil
	}
	if n.fenceErr != nil {
		return true, n.fenceErr
	}
	n.joining = false
	return true, n.noteAllMet()
}

// Leave tells the launcher that this rank has finished. The others' fences need it until they are over.
func (n *Network) Leave() error {
	if n.fenced != nil {
		const patience = 5 * time.Second
		notice := time.AfterFunc(patience, func() {
			tool.Complain("rank %d has finished, but under this launcher it must stay until all ranks have started MPI; mpigo's mpiexec would let it go", n.Place.Rank)
		})
		<-n.fenced
		notice.Stop()
		n.SetIdle(true)
	}
	return n.config.Job.Close()
}

// joinByRoster waits for no other rank unless together is set.
func (n *Network) joinByRoster(together bool) error {
	secret, err := n.roster.Secret()
	if err == nil {
		err = n.enterArena(secret, !together)
	}
	if err == nil {
		err = n.roster.Reach(boot.Arrived, together)
	}
	if err == nil {
		n.census, err = n.roster.Census()
	}
	if err != nil {
		return err
	}
	n.openSharedMemory()
	stage := n.leastStage()
	if together {
		stage = n.stageOfAll()
	}
	return n.advance(stage, together)
}

// advance opens what a stage takes, and tells the launcher.
func (n *Network) advance(stage boot.Stage, together bool) error {
	if stage <= n.stage {
		return nil
	}
	if err := n.openNetworks(stage); err != nil {
		return err
	}
	return n.roster.Reach(stage, together)
}

// joinByFences costs two fences, and a third if the job needs a network.
func (n *Network) joinByFences() error {
	job := n.config.Job
	census, err := boot.StartCensus(job)
	if err != nil {
		return err
	}
	if err := inOrder(n.drawSecret, job.Fence, census.Count, n.enterArenaOfRank0, job.Fence, census.Read); err != nil {
		return err
	}
	n.census = census.Census
	n.openSharedMemory()
	if n.stageOfAll() == boot.Arrived {
		return nil
	}
	if err := n.openNetworks(n.stageOfAll()); err != nil {
		return err
	}
	err = inOrder(census.Collect, job.Fence, census.Conclude)
	n.census = census.Census
	return err
}

// inOrder takes steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) drawSecret() error {
	if n.Place.Rank != 0 {
		return nil
	}
	secret := string(tool.RandomBytes(boot.SecretSize))
	if n.survives || boot.HydraSparesSurvivors(n.config.Job) {
		secret += survivalMark
	}
	return n.config.Job.Put(secretKey, secret)
}

func (n *Network) enterArenaOfRank0() error {
	secret, err := n.config.Job.Get(0, secretKey)
	if err != nil {
		return err
	}
	n.survives = len(secret) == boot.SecretSize+len(survivalMark)
	if n.survives {
		secret = secret[:boot.SecretSize]
	}
	if n.survives && n.config.ExpectSIGUSR1 != nil {
		n.config.ExpectSIGUSR1()
	}
	return n.enterArena(secret, false)
}

// enterArena learns the job's identity, and enters this host's shared memory if the job may use it.
func (n *Network) enterArena(secret string, mayLeaveEarly bool) (err error) {
	n.identity, err = identityOf(secret)
	if err != nil || !n.choice.shm {
		return err
	}
	name := fmt.Sprintf("mpigo-%s-%d-%x", n.identity.arena, n.Place.Hosts[n.Place.Rank], boot.OwnDomain())
	key := shmem.Key{Name: name, Secret: string(n.identity.secret[:])}
	n.shared, err = shmem.Enter(key, slices.Index(n.neighbours, n.Place.Rank), len(n.neighbours), mayLeaveEarly)
	return err
}

// openSharedMemory follows the census, which tells whether the host is crowded.
func (n *Network) openSharedMemory() {
	n.stage = boot.Arrived
	if n.shared != nil {
		n.providers = []provider.Provider{shm.New(n.shared, n.neighbours, n.config.Settings, n.crowded())}
	}
}

// leastStage returns what every rank of the job has to reach, wherever the others turn out to be.
func (n *Network) leastStage() boot.Stage {
	switch {
	case len(n.onMachine) < n.Place.Size || n.config.Settings.Bool(remoteJobs) || n.config.DistantParent:
		return boot.Exposed
	case !n.choice.shm || severalHosts(n.Place.Hosts):
		return boot.Listening
	}
	return boot.Arrived
}

// stageOfAll returns what every rank of the job has to reach, once all are in the census.
func (n *Network) stageOfAll() boot.Stage {
	if n.hasContainers() {
		return boot.Exposed
	}
	return n.leastStage()
}

// hasContainers reports whether some rank of this machine is known not to share memory with another.
func (n *Network) hasContainers() bool {
	return slices.ContainsFunc(n.onMachine, func(rank int) bool { return n.census.Domain(rank) != 0 })
}

// noteAllMet does what can be done only once every rank has joined.
func (n *Network) noteAllMet() error {
	n.metAll = true
	n.addProvidersToEngine()
	if n.shared != nil {
		n.shared.StopAdmitting()
	}
	n.printBanner()
	if n.wantedFabric {
		n.warnOfUnusedHardware()
	}
	if n.fabric == nil || len(n.onMachine) == n.Place.Size && !n.hasContainers() {
		return nil
	}
	return n.watchNextHost()
}
