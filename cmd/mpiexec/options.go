package main

import (
	"fmt"
	"slices"
	"strings"

	"mpigo/runtime/launch"
	"mpigo/runtime/launch/place"
	"mpigo/runtime/launch/preload"
	"mpigo/runtime/tool"
)

// An option has several spellings, the first of which is ours.
type option struct {
	names    string
	operands string
	help     string
	apply    func(c *commandLine, operands []string) error
}

type section struct {
	title   string
	options []option
}

func set(change func(*commandLine)) func(*commandLine, []string) error {
	return func(c *commandLine, _ []string) error {
		change(c)
		return nil
	}
}

// into stores the operand, as read reads it, in a field.
func into[T any](field func(*commandLine) *T, read func(string) (T, error)) func(*commandLine, []string) error {
	return func(c *commandLine, operands []string) (err error) {
		*field(c), err = read(operands[0])
		return err
	}
}

func ignore(*commandLine, []string) error { return nil }

func sections() []section {
	return []section{
		{"For one program", []option{
			{"-n -np -c", "N", "run N ranks (default: one for each slot)",
				into(func(c *commandLine) *int { return &c.program.Ranks }, upTo(place.MaxRanks))},
			{"-env", "NAME VALUE", "set a variable",
				func(c *commandLine, v []string) error { return addVariable(&c.program.Env, v) }},
			{"-wdir -wd", "FOLDER", "start in this folder",
				into(func(c *commandLine) *string { return &c.program.Dir }, verbatim)},
			{"-path", "FOLDERS", "look for the program here before PATH",
				into(func(c *commandLine) *string { return &c.program.Path }, verbatim)},
			{"-host -H", "LIST", "run on these hosts",
				into(func(c *commandLine) *[]place.Host { return &c.program.Hosts }, place.ParseHosts)},
			{"-configfile --app", "FILE", "read programs and their options from a file, one a line", (*commandLine).readConfigFile},
		}},
		{"Environment", []option{
			{"-genv", "NAME VALUE", "set a variable for all programs",
				func(c *commandLine, v []string) error { return addVariable(&c.variables, v) }},
			{"-x", "NAME[=VALUE]", "the same; without a value, pass it on", (*commandLine).export},
			{"-genvlist -envlist", "NAMES", "pass on only these variables (default: all)", (*commandLine).inheritOnly},
			{"-genvnone -envnone", "", "pass on none", set(func(c *commandLine) { c.inherited = nil })},
			{"-initial-errhandler", "NAME", "the error handler that MPI starts with, such as mpi_errors_return",
				func(c *commandLine, v []string) error {
					return addVariable(&c.variables, []string{tool.Prefix + "INITIAL_ERRHANDLER", v[0]})
				}},
			{"--preload", "", "preload mpigo even if the program shows no MPI, as a script does",
				set(func(c *commandLine) { c.plan.Preload = preload.Always })},
			{"--no-preload", "", "leave a program to the MPI that it was linked with",
				set(func(c *commandLine) { c.plan.Preload = preload.Never })},
		}},
		{"Hosts", []option{
			{"-hosts", "LIST", "hosts, such as a,b or a:4,b:2",
				into(func(c *commandLine) *[]place.Host { return &c.plan.Hosts }, place.ParseHosts)},
			{"-hostfile -f -machinefile", "FILE", "lines of HOST, HOST:4 or HOST slots=4",
				into(func(c *commandLine) *[]place.Host { return &c.plan.Hosts }, readHostFile)},
			{"-ppn -N -npernode -perhost", "N", "give each host N slots",
				into(func(c *commandLine) *int { return &c.plan.PerHost }, upTo(place.MaxHostRanks))},
			{"-pernode", "", "give each host one", set(func(c *commandLine) { c.plan.PerHost = 1 })},
			{"--map-by", "RULE", "slot (default), node, socket or ppr:N:node; :PE=N gives a rank N cores", (*commandLine).mapBy},
			{"-rr -bynode", "", "the same as --map-by node", set(func(c *commandLine) { c.plan.Cyclic = true })},
			{"-launcher -bootstrap", "KIND", "reach hosts by ssh, slurm, pbs, lsf or sge; with fork, all are this one",
				into(func(c *commandLine) *launch.Launcher { return &c.plan.Launcher }, readLauncher)},
			{"-launcher-exec -bootstrap-exec", "COMMAND", "run this in place of ssh or srun",
				into(func(c *commandLine) *[]string { return &c.plan.RemoteShell }, readCommand)},
			{"--host-timeout", "TIME", "end the job when a host is silent this long (default: 30 seconds)", (*commandLine).hostTimeout},
			{"-usize", "N", "the value of MPI_UNIVERSE_SIZE (default: the slots, or the cores)",
				into(func(c *commandLine) *int { return &c.plan.UniverseSize }, upTo(place.MaxRanks))},
		}},
		{"Binding", []option{
			{"--bind-to -binding", "UNIT", "auto (default), none, core, core:N, hwthread, socket, numa or user:0,2,4-7",
				into(func(c *commandLine) *string { return &c.plan.Binding }, readBinding)},
			{"--cpus-per-rank --cpus-per-proc", "N", "give each rank N cores",
				func(c *commandLine, v []string) error { return c.setWidth(v[0]) }},
			{"--report-bindings", "", "print each rank's CPUs", set(func(c *commandLine) { c.plan.ShowBinding = true })},
		}},
		{"Input, output and ending", []option{
			{"--tag-output -l -prepend-rank", "", "start each line with [rank]", set(func(c *commandLine) { c.plan.Tagged = true })},
			{"--stdin", "RANK", "who reads standard input: a rank (default: 0) or none",
				into(func(c *commandLine) *int { return &c.plan.InputRank }, readInputRank)},
			{"--timeout", "TIME", "end the job after this many seconds, or such as 10m",
				func(c *commandLine, v []string) (err error) { c.plan.Timeout, err = readDuration(v[0]); return err }},
			{"--trace", "FILE", "record every call and message, for Perfetto and mpigo trace", (*commandLine).traceTo},
			{"--help -h", "", "print this", set(func(c *commandLine) { c.answer = usage() })},
			{"--version -V -info", "", "print the version", set(func(c *commandLine) { c.answer = "mpiexec (mpigo) " + tool.Version + "\n" })},
		}},
		{"Accepted from other launchers' scripts, and not needed", []option{
			{"--allow-run-as-root --oversubscribe --use-hwthread-cpus", "", "", ignore},
			{"-genvall -envall --quiet -q", "", "", ignore},
			{"--mca --gmca --prtemca --pmixmca", "KEY VALUE", "", ignore},
		}},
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

func find(name string) *option {
	for _, s := range sections() {
		for _, o := range s.options {
			if slices.ContainsFunc(strings.Fields(o.names), func(spelling string) bool { return strings.TrimLeft(spelling, "-") == name }) {
				return &o
			}
		}
	}
	return nil
}

func usage() string {
	const column = 34
	var b strings.Builder
	b.WriteString("Usage: mpiexec [OPTIONS] PROGRAM [ARGUMENTS] [: [OPTIONS] PROGRAM [ARGUMENTS]]...\n" +
		"Starts an MPI job. Every option takes one dash or two.\n")
	for _, s := range sections() {
		fmt.Fprintf(&b, "\n%s:\n", s.title)
		for _, o := range s.options {
			form := strings.TrimRight("  "+strings.ReplaceAll(o.names, " ", ", ")+" "+o.operands, " ")
			if len(form) >= column && o.help != "" {
				b.WriteString(form + "\n")
				form = ""
			}
			b.WriteString(strings.TrimRight(fmt.Sprintf("%-*s%s", column, form, o.help), " ") + "\n")
		}
	}
	return b.String()
}
