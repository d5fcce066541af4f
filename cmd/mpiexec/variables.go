package main

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/launch"
	"mpigo/internal/launch/agent"
)

const interfacesVariable = "MPIGO_INTERFACES"

// A variable is a setting of another launcher. A name in lower case is one of Open MPI's parameters.
type variable struct {
	names string
	help  string
	apply action
}

// like makes a variable give its value to an option.
func like(names, option string) variable {
	return variable{names, "as " + option, as(strings.TrimLeft(option, "-"), "*")}
}

// when makes a variable stand for an option, with its operands, while it has this truth.
func when(names string, truth bool, option string) variable {
	return variable{names, fmt.Sprintf("if %v, as %s", truth, option), func(c *commandLine, v []string) error {
		value, err := readTruth(v[0])
		if err != nil || value != truth {
			return err
		}
		words := strings.Fields(option)
		o, _ := find(strings.TrimLeft(words[0], "-"))
		return o.apply(c, words[1:])
	}}
}

// refused makes a variable one that must be off.
func refused(names, advice string) variable {
	return variable{names, "refused: " + advice, func(_ *commandLine, v []string) error {
		if on, err := readTruth(v[0]); err == nil && !on {
			return nil
		}
		return refusal(advice)
	}}
}

// launcherVariables are applied in this order. Intel MPI's for pinning, which work together, are in pinning.go.
func launcherVariables() []variable {
	return []variable{
		like("MPIEXEC_TIMEOUT I_MPI_JOB_TIMEOUT I_MPI_MPIEXEC_TIMEOUT orte_timeout", "--timeout"),
		like("MPIEXEC_UNIVERSE_SIZE", "-usize"),
		like("HYDRA_HOST_FILE I_MPI_HYDRA_HOST_FILE orte_default_hostfile prte_default_hostfile", "--default-hostfile"),
		{"orte_default_dash_host prte_default_dash_host I_MPI_HYDRA_HOSTS_GROUP", "the hosts if nothing else names any", (*commandLine).defaultHostList},
		{"HYDRA_LAUNCHER HYDRA_BOOTSTRAP I_MPI_HYDRA_BOOTSTRAP plm", "as -launcher", (*commandLine).defaultLauncher},
		like("HYDRA_LAUNCHER_EXEC HYDRA_BOOTSTRAP_EXEC I_MPI_HYDRA_BOOTSTRAP_EXEC", "-launcher-exec"),
		like("HYDRA_LAUNCHER_EXTRA_ARGS I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", "-bootstrap-exec-args"),
		{"plm_rsh_agent plm_ssh_agent orte_rsh_agent pls_rsh_agent", "the command in place of ssh, or several between colons", (*commandLine).sshCommand},
		{"plm_rsh_args plm_ssh_args", "more arguments for ssh", shellArguments("ssh")},
		{"plm_slurm_args", "more arguments for srun", shellArguments("srun")},
		when("plm_rsh_force_rsh plm_ssh_force_ssh plm_rsh_disable_qrsh plm_ssh_disable_qrsh", true, "-launcher ssh"),
		like("HYDRA_RMK I_MPI_HYDRA_RMK", "-rmk"),
		{"ras", "if it excludes any, as -rmk user", func(c *commandLine, v []string) error {
			c.ownHosts = strings.HasPrefix(v[0], "^")
			return nil
		}},
		{"HYDRA_IFACE I_MPI_HYDRA_IFACE btl_tcp_if_include", "as -iface", defaultInterfaces("")},
		{"btl_tcp_if_exclude", "the network interfaces not to use", defaultInterfaces("^")},
		{"HYDRA_ENV I_MPI_HYDRA_ENV", "if none, as -genvnone", (*commandLine).inheritance},
		{"mca_base_env_list_delimiter", "what stands between the variables of the next, in place of a semicolon",
			into(func(c *commandLine) *string { return &c.listDelimiter }, verbatim)},
		{"mca_base_env_list", "variables between semicolons, as -x", (*commandLine).exportList},
		like("mca_base_param_files mca_param_files mca_base_envar_file_prefix", "--tune"),

		like("I_MPI_PERHOST", "-ppn"),
		like("HYDRA_MAPPING rmaps_base_mapping_policy rmaps_base_schedule_policy rmaps_default_mapping_policy mapby", "--map-by"),
		like("rmaps_base_ranking_policy rmaps_default_ranking_policy rankby", "--rank-by"),
		like("HYDRA_BINDING hwloc_base_binding_policy hwloc_default_binding_policy bindto", "--bind-to"),
		like("HYDRA_MEMBIND hwloc_base_mem_alloc_policy hwloc_default_mem_alloc_policy", "-membind"),
		{"rmaps", "if seq, as --map-by seq", (*commandLine).mapper},
		like("rmaps_base_pattern rmaps_ppr_pattern", "--ppr"),
		like("rmaps_base_n_pernode rmaps_ppr_n_pernode", "-ppn"),
		like("rmaps_base_n_persocket rmaps_ppr_n_persocket", "-npersocket"),
		like("rmaps_base_cpus_per_proc rmaps_base_cpus_per_rank", "--cpus-per-rank"),
		like("hwloc_base_cpu_list hwloc_base_cpu_set hwloc_base_slot_list hwloc_default_cpu_list", "--cpu-set"),
		like("rmaps_rank_file_path orte_rankfile", "--rankfile"),
		{"rmaps_rank_file_physical", "if true, a rank file's numbers are the kernel's",
			into(func(c *commandLine) *bool { return &c.physical }, readTruth)},
		when("rmaps_base_pernode rmaps_ppr_pernode", true, "-pernode"),
		when("rmaps_base_bynode", true, "-bynode"),
		when("rmaps_base_byslot", true, "-byslot"),
		when("rmaps_base_bycore", true, "-bycore"),
		when("rmaps_base_no_schedule_local", true, "--nolocal"),
		when("rmaps_base_no_oversubscribe", true, "--nooversubscribe"),
		when("rmaps_base_oversubscribe", true, "--oversubscribe"),
		when("hwloc_base_use_hwthreads_as_cpus", true, "--use-hwthread-cpus"),
		when("hwloc_base_bind_to_core mpi_paffinity_alone", true, "-bind-to-core"),
		when("hwloc_base_bind_to_socket", true, "-bind-to-socket"),
		{pinningVariables, "Intel MPI's pinning, also for one program with -env", ignore},
		{"I_MPI_PIN_RESPECT_CPUSET", "refused if false", func(_ *commandLine, v []string) error {
			if on, err := readTruth(v[0]); err != nil || on {
				return err
			}
			return refusal("ranks stay on the CPUs that mpiexec may use; start it with more, as by taskset")
		}},

		when("hwloc_base_report_bindings", true, "--report-bindings"),
		when("rmaps_base_display_map rmaps_base_display_devel_map rmaps_base_display_diffable_map I_MPI_PRINT_PROT", true, "--display-map"),
		when("ras_base_display_alloc ras_base_display_devel_alloc", true, "--display-allocation"),
		when("rmaps_base_display_topo_with_map", true, "--display-topo"),
		when("orte_do_not_launch", true, "--do-not-launch"),
		when("orte_tag_output", true, "--tag-output"),
		when("orte_timestamp_output", true, "--timestamp-output"),
		when("iof_base_redirect_app_stderr_to_stdout", true, "--merge-stderr-to-stdout"),
		like("orte_output_filename", "--output-filename"),
		like("odls_base_sigkill_timeout", "--grace"),
		when("orte_abort_on_non_zero_status prte_abort_on_non_zero_status state_base_error_non_zero_exit", false, "--rtos error-nonzero-status=false"),
		when("orte_enable_recovery mpi_ft_enable I_MPI_FAULT_CONTINUE", true, "-disable-auto-cleanup"),

		refused("orte_xml_output orte_xml_file orte_xterm", useTags),
		refused("ess_base_stream_buffering ompi_stream_buffering", useStdbuf),
		refused("orte_launch_agent prte_launch_agent plm_rsh_chdir plm_ssh_chdir plm_rsh_pass_libpath plm_ssh_pass_libpath",
			"wrap the remote shell with -launcher-exec"),
		refused("orte_fork_agent odls_base_exec_agent", "put that command before the program"),
		refused("HYDRA_CONFIG_FILE", "use -configfile"),
		refused("ras_base_multiplier orte_set_default_slots prte_set_default_slots", "name the hosts and their slots with -hosts or -hostfile"),
		refused("rmaps_dist_device rmaps_base_inherit rmaps_default_inherit hwloc_base_topo_file hwloc_use_topo_file rmaps_base_topology "+
			"I_MPI_PIN_OFFSET I_MPI_PIN_SHIFT I_MPI_PIN_GRAIN I_MPI_ASYNC_PROGRESS_PIN", useLevels),
		refused("I_MPI_BIND_NUMA I_MPI_BIND_ORDER I_MPI_BIND_WIN_ALLOCATE I_MPI_HBW_POLICY", useNumactl),
		refused("I_MPI_OFFLOAD_DEVICES I_MPI_OFFLOAD_DEVICE_LIST I_MPI_OFFLOAD_CELL_LIST I_MPI_OFFLOAD_DOMAIN I_MPI_OFFLOAD_DOMAIN_SIZE", useDevices),
		refused("I_MPI_JOB_TIMEOUT_SIGNAL I_MPI_JOB_ABORT_SIGNAL", useTimeout),
		refused("I_MPI_GTOOL HYDRA_USE_DDD HYDRA_USE_VALGRIND HYDRA_USE_STRACE", useDebugger),
		refused("I_MPI_HYDRA_NAMESERVER orte_server ess_singleton_server", useOwnJob),
		refused("orte_max_restarts", useRestart),
	}
}

const (
	// launcherSettings are the names that another launcher, and not its library, would read.
	launcherSettings = "I_MPI_PIN* I_MPI_HYDRA* I_MPI_JOB* I_MPI_BIND* rmaps_* hwloc_* plm_* ras_* iof_* odls_* orte_* prte_*"
	// harmlessSetting matches those of them that need no word: like harmlessOptions, they change nothing here.
	harmlessSetting = `(?i)verbose|debug|priority|tmpdir|session|help|quiet|tree|concurrent|delay|same_shell|daemon|` +
		`fqdn|alias|prefix|timeout|timer|_threads$|output_limit|failure_action|pass_environ|llspawn|slurm_warning|allowed_exit|stack_traces|` +
		`silence|job_control|orted_on_hn|precondition|ess_|hnp_uri|_(COLLECTIVE_LAUNCH|BRANCH_COUNT|TOPOLIB|AUTOFORK|PMI_\w+|UUID|CLEANUP|RESPECT_\w+|MODE|SIGNAL_PROPAGATION|FAST_STARTUP|LIBS|INFO\w*)$`
)

// readVariables takes the defaults that the environment gives. It may be a site's, or meant for
// another job, so what cannot be honoured there gets a warning and does not stop this one.
func (c *commandLine) readVariables() error {
	environ := agent.Override(c.environ, c.variables)
	if len(c.plan.Programs) == 1 {
		environ = agent.Override(environ, c.plan.Programs[0].Env)
	}
	typed := map[string]string{} // the whole entry of each setting
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); value != "" {
			typed[settingOf(name)] = entry
		}
	}
	for _, v := range launcherVariables() {
		for name := range strings.FieldsSeq(v.names) {
			if entry, ok := typed[name]; ok {
				delete(typed, name)
				_, value, _ := strings.Cut(entry, "=")
				if err := c.excuse(entry, v.apply(c, []string{value})); err != nil {
					return err
				}
			}
		}
	}
	for _, entry := range environ {
		if name, _, _ := strings.Cut(entry, "="); typed[settingOf(name)] == entry {
			c.noteUnknown(settingOf(name), name)
		}
	}
	return c.readPinning(environ)
}

// settingOf returns the name under which a variable would be among launcherVariables.
func settingOf(name string) string {
	for _, prefix := range []string{"OMPI_MCA_", "PRTE_MCA_"} {
		if parameter, ok := strings.CutPrefix(name, prefix); ok {
			return parameter
		}
	}
	if name != strings.ToUpper(name) {
		return ""
	}
	return name
}

// excuse names the variable that an error is about, and turns a refusal into a warning.
func (c *commandLine) excuse(entry string, err error) error {
	if _, ok := errors.AsType[refusal](err); ok {
		c.warnings = append(c.warnings, fmt.Sprintf("%s is ignored: %v", entry, err))
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", entry, err)
	}
	return nil
}

func (c *commandLine) noteUnknown(setting, typed string) {
	if isNamed(setting, strings.Fields(launcherSettings)) && !regexp.MustCompile(harmlessSetting).MatchString(setting) {
		c.warnings = append(c.warnings, typed+" is ignored: mpigo does not know it; see mpiexec --help")
	}
}

func findVariable(name string) *variable {
	for _, v := range launcherVariables() {
		if slices.Contains(strings.Fields(v.names), name) {
			return &v
		}
	}
	return nil
}

// isForLauncher reports whether a variable sets something that all programs of a job share.
func isForLauncher(name string) bool {
	return !isNamed(name, strings.Fields(pinningVariables)) && findVariable(settingOf(name)) != nil
}

// parameter takes --mca. Those of Open MPI's library, such as btl, are harmless: the library does not run.
func (c *commandLine) parameter(operands []string) error {
	key, value := operands[0], operands[1]
	switch v := findVariable(key); {
	case v == nil:
		c.noteUnknown(key, "--mca "+key)
	case key == "mca_base_env_list_delimiter": // the list may stand before it
		return v.apply(c, []string{value})
	case value != "":
		c.parameters = append(c.parameters, func() error {
			if err := v.apply(c, []string{value}); err != nil {
				return fmt.Errorf("--mca %s %s: %w", key, value, err)
			}
			return nil
		})
	}
	return nil
}

func readTruth(text string) (bool, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if n, err := strconv.Atoi(text); err == nil {
		return n != 0, nil
	}
	switch text {
	case "t", "true", "y", "yes", "on", "enable", "enabled":
		return true, nil
	case "f", "false", "n", "no", "off", "disable", "disabled":
		return false, nil
	}
	return false, errors.New("neither true nor false")
}

func defaultInterfaces(mark string) action {
	return func(c *commandLine, v []string) error {
		if boot.Getenv(agent.Override(c.environ, c.variables), interfacesVariable) == "" {
			c.interfaces = mark + strings.ReplaceAll(v[0], ",", ","+mark)
		}
		return nil
	}
}

// defaultLauncher takes Open MPI's names too. Slurm sets these variables itself, so they ask for no srun to this host.
func (c *commandLine) defaultLauncher(v []string) error {
	switch kind := v[0]; {
	case kind == "isolated":
	case kind == "slurm" || kind == "srun":
		c.plan.Launcher = launch.Slurm
	case strings.HasPrefix(kind, "^") && strings.Contains(kind, "sh"):
	case strings.HasPrefix(kind, "^"), kind == "rsh": // Open MPI's rsh runs ssh
		c.plan.Launcher = launch.SSH
	default:
		return c.launcher(v)
	}
	return nil
}

func (c *commandLine) sshCommand(v []string) error {
	choices := strings.Split(v[0], ":")
	if !strings.Contains(v[0], " : ") && strings.Contains(v[0], " ") { // the colon is in an argument
		choices = v[:1]
	}
	installed := slices.IndexFunc(choices, func(choice string) bool {
		name, _, _ := strings.Cut(strings.TrimSpace(choice), " ")
		_, err := exec.LookPath(name)
		return err == nil
	})
	var err error
	c.plan.SSH, err = readCommand(strings.TrimSpace(choices[max(0, installed)]))
	return err
}

func (c *commandLine) mapper(v []string) error {
	c.sequential = v[0] == "seq"
	if v[0] == "mindist" || v[0] == "resilient" {
		return refusal(useLevels)
	}
	return nil
}
