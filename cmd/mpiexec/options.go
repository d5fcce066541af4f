package main

import (
	"fmt"
	"slices"
	"strings"

	"mpigo/internal/launch"
	"mpigo/internal/launch/place"
	"mpigo/internal/launch/preload"
	"mpigo/internal/tool"
)

// An option has several spellings, the first of which is ours.
type option struct {
	names    string
	operands string
	help     string
	apply    action // nil if it is refused; help then says what to do
}

type action = func(c *commandLine, operands []string) error

type section struct {
	title   string
	forJob  bool // its options replace what a variable says
	options []option
}

func set(change func(*commandLine)) action {
	return func(c *commandLine, _ []string) error {
		change(c)
		return nil
	}
}

// into stores the operand, as read reads it, in a field.
func into[T any](field func(*commandLine) *T, read func(string) (T, error)) action {
	return func(c *commandLine, operands []string) (err error) {
		*field(c), err = read(operands[0])
		return err
	}
}

// as makes an option short for another and its operand, in which * stands for its own.
func as(name, operand string) action {
	return func(c *commandLine, operands []string) error {
		o, _ := find(name)
		return o.apply(c, []string{strings.ReplaceAll(operand, "*", strings.Join(operands, ""))})
	}
}

func ignore(*commandLine, []string) error { return nil }

func sections() []section {
	return []section{
		{"For one program", false, programOptions()},
		{"Environment", false, environmentOptions()},
		{"Hosts", true, hostOptions()},
		{"Placement", true, placementOptions()},
		{"Input and output", true, streamOptions()},
		{"Ending", true, endingOptions()},
		{"Checking", false, checkOptions()},
		{"Other", false, []option{
			{"--trace", "FILE", "record every call and message, for Perfetto and mpigo trace", (*commandLine).traceTo},
			{"--mca --gmca --prtemca --gprtemca --pmixmca --gpmixmca --omca --gomca", "KEY VALUE",
				"one of Open MPI's parameters; see the variables below", (*commandLine).parameter},
			{"--tune -am", "FILES", "read lines of KEY = VALUE, --mca KEY VALUE or -x NAME", (*commandLine).readTuneFiles},
			{"--help -h", "", "print this", set(func(c *commandLine) { c.answer = usage() })},
			{"--version -V -info", "", "print the version", set(func(c *commandLine) { c.answer = "mpiexec (mpigo) " + tool.Version + "\n" })},
		}},
		{"Accepted from other launchers' scripts, and not needed", false, harmlessOptions},
		{"Refused, with what to do instead", false, refusedOptions},
	}
}

func programOptions() []option {
	return []option{
		{"-n -np -c", "N", "run N ranks (default: one for each slot)",
			into(func(c *commandLine) *int { return &c.program.Ranks }, upTo(place.MaxRanks))},
		{"-env", "NAME VALUE", "set a variable", func(c *commandLine, v []string) error { return addVariable(&c.program.Env, v) }},
		{"-wdir -wd -gwdir", "FOLDER", "start in this folder", into(func(c *commandLine) *string { return &c.program.Dir }, verbatim)},
		{"-path", "FOLDERS", "look for the program here before PATH", into(func(c *commandLine) *string { return &c.program.Path }, verbatim)},
		{"-gpath", "FOLDERS", "the same for all programs", into(func(c *commandLine) *string { return &c.defaultPath }, verbatim)},
		{"-host -H", "LIST", "run on these hosts; several such options add up", (*commandLine).addHosts},
		{"-hostfile -f -machinefile -machine -machines -machinelist", "FILE",
			"lines of HOST, HOST:4 or HOST slots=4; the first such file is the job's", (*commandLine).hostFile},
		{"-configfile --app", "FILE", "read programs and their options from a file, one a line", (*commandLine).readConfigFile},
	}
}

func environmentOptions() []option {
	return []option{
		{"-genv --set-env", "NAME VALUE", "set a variable for all programs",
			func(c *commandLine, v []string) error { return addVariable(&c.variables, v) }},
		{"-x", "NAME[=VALUE]", "the same, but after a colon for one program; without a value, pass it on; NAME may end in *", (*commandLine).export},
		{"--prepend-env --prepend-envar", "NAME[:] TEXT", "put a text and a separator before a variable's value", extend(true)},
		{"--append-env --append-envar", "NAME[:] TEXT", "or after it", extend(false)},
		{"-genvlist", "NAMES", "pass on only these variables (default: all)", (*commandLine).inheritOnly},
		{"-envlist", "NAMES", "the same, for this program", (*commandLine).inheritOnlyHere},
		{"-genvexcl -envexcl --unset-env", "NAMES", "pass on all but these", (*commandLine).withhold},
		{"-genvnone", "", "pass on none", set(func(c *commandLine) { c.inherited = nil })},
		{"-envnone", "", "the same, for this program", set(func(c *commandLine) { c.program.Withheld = slices.Clone(c.environ) })},
		{"-initial-errhandler", "NAME", "the error handler that MPI starts with, such as mpi_errors_return",
			as("genv", tool.Prefix+"INITIAL_ERRHANDLER=*")},
		{"-memory-alloc-kinds", "KINDS", "ask for kinds of memory, such as mpi:alloc_mem; all that work are on anyway",
			as("genv", tool.Prefix+"MEMORY_ALLOC_KINDS=*")},
		{"--preload", "", "preload mpigo even into a script, and keep the other MPI's own libraries",
			set(func(c *commandLine) { c.plan.Preload = preload.Always })},
		{"--no-preload", "", "leave a program to the MPI that it was built with", set(func(c *commandLine) { c.plan.Preload = preload.Never })},
	}
}

func hostOptions() []option {
	return []option{
		{"-hosts -hostlist", "LIST", "hosts, such as a,b or a:4,b:2", into(func(c *commandLine) *[]place.Host { return &c.plan.Hosts }, place.ParseHosts)},
		{"-hosts-group", "RANGES", "hosts, such as n[01-05,07],m", into(func(c *commandLine) *[]place.Host { return &c.plan.Hosts }, readHostRanges)},
		{"--default-hostfile", "FILE", "the hosts if nothing else names any", (*commandLine).defaultHostFile},
		{"--nolocal -skip-launch-node", "", "run no rank on this host", set(func(c *commandLine) { c.plan.NoLocal = true })},
		{"-launcher -bootstrap", "KIND", "reach hosts by ssh, rsh, slurm, pbs, lsf or sge; with fork, all are this one", (*commandLine).launcher},
		{"-launcher-exec -bootstrap-exec -rsh -r", "COMMAND", "run this in place of ssh or srun",
			into(func(c *commandLine) *[]string { return &c.plan.RemoteShell }, readCommand)},
		{"-bootstrap-exec-args", "WORDS", "more arguments for that command", shellArguments("")},
		{"-rmk", "KIND", "the batch system, which is found anyway; with user, only -hosts counts", (*commandLine).resourceManager},
		{"-iface", "NAMES", "the network interfaces for messages between hosts", into(func(c *commandLine) *string { return &c.interfaces }, verbatim)},
		{"--host-timeout", "TIME", "end the job when a host is silent this long (default: 30 seconds)", (*commandLine).hostTimeout},
		{"-usize", "N", "the value of MPI_UNIVERSE_SIZE (default: the slots, or the cores)",
			into(func(c *commandLine) *int { return &c.plan.UniverseSize }, readUniverseSize)},
	}
}

func placementOptions() []option {
	return []option{
		{"-ppn -N -npernode -perhost -grr", "N", "give each host N slots, or one for each of allcores or all CPUs", (*commandLine).perHost},
		{"-pernode", "", "give each host one", as("ppn", "1")},
		{"--map-by", "RULE", "slot (default), a LEVEL, ppr:N:LEVEL, seq, rankfile or pe-list=LIST; then any of :PE=N, :SPAN, " +
			":HWTCPUS, :NOLOCAL, :NOOVERSUBSCRIBE, :ORDERED and :FILE=NAME. A LEVEL is node, socket, numa, l3cache, l2cache, l1cache, core or hwthread",
			(*commandLine).mapBy},
		{"--ppr", "N:LEVEL", "the same as --map-by ppr:N:LEVEL", as("map-by", "ppr:*")},
		{"-npersocket", "N", "N ranks for each socket, bound to it", (*commandLine).perSocket},
		{"-rr -bynode", "", "the same as --map-by node", as("map-by", "node")},
		{"-byslot", "", "the same as --map-by slot", as("map-by", "slot")},
		{"-bycore", "", "the same as --map-by core", as("map-by", "core")},
		{"-bysocket", "", "the same as --map-by socket", as("map-by", "socket")},
		{"--rank-by", "RULE", "number the ranks by slot, fill, span, a LEVEL or LEVEL:span", (*commandLine).rankBy},
		{"--rankfile -rf", "FILE", "lines such as: rank 0=HOST slot=1:0-2", (*commandLine).readRankFile},
		{"-rankmap", "LIST", "each rank's place among the hosts, such as 0,1,1", (*commandLine).readRankMap},
		{"--nooversubscribe", "", "refuse more ranks than slots", set(func(c *commandLine) { c.plan.Policy.NoOversubscribe = true })},
		{"--oversubscribe", "", "allow them (default)", set(func(c *commandLine) { c.plan.Policy.NoOversubscribe = false })},
		{"--use-hwthread-cpus", "", "count hardware threads in place of cores", set(func(c *commandLine) { c.plan.Policy.HWThreads = true })},
		{"--cpu-set --cpu-list", "LIST", "use only these cores, by their logical numbers",
			into(func(c *commandLine) *[]int { return &c.plan.Policy.CPUSet }, readNumbers)},
		{"--bind-to -binding", "RULE", "auto (default), none, a LEVEL, LEVEL:N, cpu-list:ordered, rr, user:0+2,4-7, or Intel MPI's such as domain=socket",
			(*commandLine).bindTo},
		{"-bind-to-core", "", "the same as --bind-to core", as("bind-to", "core")},
		{"-bind-to-socket", "", "the same as --bind-to socket", as("bind-to", "socket")},
		{"-bind-to-none", "", "the same as --bind-to none", as("bind-to", "none")},
		{"-cpu-bind", "RULE", "none, a LEVEL, N CPUs a rank, or each rank's, as in list:0-5,7:20-30", (*commandLine).cpuBind},
		{"--cpus-per-rank --cpus-per-proc", "N", "give each rank N cores",
			into(func(c *commandLine) *int { return &c.plan.Policy.Mapping.Width }, upTo(maxWidth))},
		{"-membind", "RULE", "none or firsttouch, which are what the kernel does", memoryBinding},
		{"--display", "LIST", "print any of allocation, topo, map and bindings", (*commandLine).display},
		{"--display-map --display-devel-map --display-diffable-map -print-rank-map -prot", "", "print each rank's host and CPUs first", as("display", "map")},
		{"--display-allocation --display-devel-allocation", "", "print the hosts and their slots first", as("display", "allocation")},
		{"--display-topo", "", "print the hosts' sockets, caches and cores first", as("display", "topo")},
		{"--report-bindings", "", "print each rank's CPUs as it starts", as("display", "bindings")},
		{"--do-not-launch", "", "place the ranks, and start none", set(func(c *commandLine) { c.plan.DryRun = true })},
	}
}

func streamOptions() []option {
	output := func(c *commandLine) *launch.Output { return &c.plan.Output }
	return []option{
		{"--tag-output -l -prepend-rank", "", "start each line with [rank]", set(func(c *commandLine) { output(c).Tagged = true })},
		{"--timestamp-output -prepend-timestamp", "", "start each line with the time", set(func(c *commandLine) { output(c).Timed = true })},
		{"-prepend-pattern", "PATTERN", "start each line with this; %r is the rank, %h its host and %t the time",
			into(func(c *commandLine) *string { return &output(c).Prefix }, verbatim)},
		{"--merge-stderr-to-stdout", "", "send standard error where standard output goes", set(func(c *commandLine) { output(c).Merged = true })},
		{"-outfile-pattern -outfile", "PATTERN", "write standard output to files, such as out.%r",
			into(func(c *commandLine) *string { return &output(c).Stdout }, readFileName)},
		{"-errfile-pattern -errfile", "PATTERN", "and standard error", into(func(c *commandLine) *string { return &output(c).Stderr }, readFileName)},
		{"--output-filename --output-directory", "FOLDER", "write both to FOLDER/1/rank.N/ too; with :nocopy, only there", (*commandLine).outputFolder},
		{"--output", "LIST", "any of tag, timestamp, merge, dir=FOLDER and file=NAME", (*commandLine).output},
		{"-output-from", "RANKS", "show only these ranks' output", into(func(c *commandLine) *[]int { return &output(c).From }, readRanks)},
		{"--stdin -s", "RANKS", "who reads standard input: ranks (default: 0), all or none", (*commandLine).input},
		{"--report-pid", "FILE", "write mpiexec's process id; - is standard output and + standard error",
			into(func(c *commandLine) *string { return &c.pidFile }, readFileName)},
	}
}

func endingOptions() []option {
	return []option{
		{"--timeout", "TIME", "end the job after this many seconds, or such as 10m", into(timeoutOf, readTimeout)},
		{"--grace", "TIME", "kill ranks this long after passing SIGTERM on (default: never)", into(graceOf, readDuration)},
		{"--with-ft", "KIND", "ulfm or mpi: the job survives the death of a rank or a host; no: it ends (default)", (*commandLine).faultTolerance},
		{"-disable-auto-cleanup --enable-recovery", "", "as --with-ft ulfm", set(func(c *commandLine) { c.setSurvival(true) })},
		{"-enable-auto-cleanup --disable-recovery", "", "as --with-ft no", set(func(c *commandLine) { c.setSurvival(false) })},
		{"-print-all-exitcodes", "", "print each rank's exit status", set(func(c *commandLine) { c.plan.ShowExitCodes = true })},
		{"--runtime-options --rtos", "LIST", "any of timeout=TIME, donotlaunch, recoverable and error-nonzero-status=false", (*commandLine).runtimeOptions},
	}
}

func spellings() (all []string) {
	for _, s := range sections() {
		for _, o := range s.options {
			all = append(all, strings.Fields(o.names)...)
		}
	}
	return all
}

// find takes a name without its dashes.
func find(name string) (o *option, isForJob bool) {
	for _, s := range sections() {
		for _, o := range s.options {
			if slices.ContainsFunc(strings.Fields(o.names), func(spelling string) bool { return strings.TrimLeft(spelling, "-") == name }) {
				return &o, s.forJob
			}
		}
	}
	return nil, false
}

func usage() string {
	var b strings.Builder
	b.WriteString("Usage: mpiexec [OPTIONS] PROGRAM [ARGUMENTS] [: [OPTIONS] PROGRAM [ARGUMENTS]]...\n" +
		"Starts an MPI job. Every option takes one dash or two.\n")
	for _, s := range sections() {
		fmt.Fprintf(&b, "\n%s:\n", s.title)
		for _, o := range s.options {
			writeRow(&b, o.names, o.operands, o.help)
		}
	}
	b.WriteString("\nOther launchers' variables; one in lower case follows OMPI_MCA_, PRTE_MCA_ or --mca:\n")
	for _, v := range launcherVariables() {
		writeRow(&b, v.names, "", v.help)
	}
	return b.String()
}

func writeRow(b *strings.Builder, names, operands, help string) {
	const column, width = 34, 130
	forms := tool.Wrap(strings.ReplaceAll(names, " ", ", ")+" "+operands, width)
	for _, form := range forms[:len(forms)-1] {
		b.WriteString("  " + form + "\n")
	}
	form := "  " + forms[len(forms)-1]
	if len(form) >= column && help != "" {
		b.WriteString(form + "\n")
		form = ""
	}
	for _, line := range tool.Wrap(help, width-column) {
		b.WriteString(strings.TrimRight(fmt.Sprintf("%-*s%s", column, form, line), " ") + "\n")
		form = ""
	}
}
