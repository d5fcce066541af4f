package main

// The options of Open MPI 4 and 5, Hydra and Intel MPI that are not honoured.

// A refusal says what to do in place of something that another launcher offers.
type refusal string

func (r refusal) Error() string { return "mpigo does not offer this; " + string(r) }

// harmlessOptions ask for what is done anyway, or tune machinery that mpigo does not have.
// None changes placement, binding, the environment, the ranks' output or the remote shell.
var harmlessOptions = []option{
	{"--allow-run-as-root -genvall -envall -disable-x -ordered-output -hybrid-hosts --hetero-nodes -noconf --noprefix --no-app-prefix " +
		"--get-stack-traces --report-state-on-timeout -pmi-port -pmi-aggregate -pmi-noaggregate -disable-hostname-propagation " +
		"-enable-hostname-propagation --do-not-resolve --novm --use-regexp --fwd-mpirun-port --enable-instant-on-support --set-sid " +
		"-prefork -autotune", "", "", ignore},
	{"--quiet -q --verbose -v -d --debug --debug-devel --debug-daemons --debug-daemons-file --leave-session-attached --show-progress " +
		"--no-ready-msg -silent-abort -profile", "", "", ignore},
	{"-ofi -OFI -ib -IB -dapl -DAPL -rdma -RDMA -tmi -TMI -psm -PSM -psm2 -PSM2 -mx -MX", "", "", ignore}, // older Intel MPI's choice of a fabric
	{"--prefix --pmix-prefix --app-pmix-prefix --tmpdir", "FOLDER", "", ignore},
	{"-localhost -demux -topolib -pmi-connect --personality --gpu-support --forward-signals --debugger -gdb-args -pmi_args",
		"WORD", "", ignore},
	{"-branch-count -tree-width --spawn-timeout", "N", "", ignore},
}

const (
	useNumactl   = "start the program under numactl, as in: mpiexec -n 4 numactl --interleave=all ./program"
	useDebugger  = "start ranks under the tool, as in: mpiexec -n 1 gdb ./program : -n 3 ./program, or attach to them"
	useOwnJob    = "each mpiexec runs one job by itself; connect jobs with MPI_Open_port"
	useDevices   = "set CUDA_VISIBLE_DEVICES from MPI_LOCALRANKID in a script that wraps the program"
	useLevels    = "map and bind by numa or socket, or name the CPUs with --bind-to user:LIST"
	useTrace     = "record the job with --trace FILE"
	useTimeout   = "use --timeout, which sends SIGTERM"
	useHostOrder = "list the hosts in the order that you want, with -hosts or -hostfile"
	useRestart   = "start the job again from the script, when mpiexec has failed"
	useTags      = "use --tag-output, --timestamp-output or --output-filename"
	useStdbuf    = "output is line-buffered; for anything else, start the program under stdbuf"
)

var refusedOptions = []option{
	{"--xml --xml-file", "", useTags, nil},
	{"--xterm", "", "use --output-filename, or: mpiexec -n 2 xterm -e ./program", nil},
	{"--stream-buffering", "", useStdbuf, nil},
	{"--output-proctable", "", "set MPIGO_DEBUG=4, or run mpigo stat", nil},
	{"-enable-x", "", "set DISPLAY to a screen that the hosts can reach, with -genv", nil},
	{"--preload-binary --preload-files", "", "put the files in a folder that all hosts share, or copy them to the same path on each", nil},
	{"--set-cwd-to-session-dir", "", "use -wdir \"$(mktemp -d)\"", nil},
	{"--index-argv-by-rank", "", "each rank finds its number in PMI_RANK", nil},
	{"--launch-agent", "", "wrap the remote shell with -launcher-exec", nil},
	{"--exec-agent", "", "put that command before the program", nil},
	{"--add-host --add-hostfile --max-vm-size -order-nodes -arch -soft", "", useHostOrder, nil},
	{"-file", "", "use -configfile", nil},
	{"--cartofile -cf -use-app-topology --slot-list --loadbalance", "", "place the ranks with --rankfile", nil},
	{"-gpus-per-proc -gpu-subdevs-per-proc", "", useDevices, nil},
	{"--pset", "", "tell the programs apart by MPI_APPNUM", nil},
	{"--report-child-jobs-separately", "", "a spawned rank's failure is the job's; have it exit with 0", nil},
	{"--continuous --max-restarts", "", useRestart, nil},
	{"-tv -gdb -gdba -gdb-ia -gtool -gtoolfile --stop-on-exec --stop-in-init --stop-in-app", "", useDebugger, nil},
	{"-aps -mps -trace-imbalance -trace_imbalance -trace-pt2pt -trace-collectives", "", useTrace, nil},
	{"-ilp64", "", "build the program with 4-byte default integers", nil},
	{"--dvm --hnp --terminate --system-server --singleton --keepalive --test-suicide --ompi-server -nameserver --report-uri --report-events", "", useOwnJob, nil},
}
