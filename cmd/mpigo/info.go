package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mpigo/capi/abi"
	"mpigo/internal/network"
	"mpigo/internal/tool"
	"mpigo/pmpi/settings"
)

var _ = register(command{"info", "[NAME...]", "Prints the version, the ABIs, the providers and the settings, or those whose names contain a NAME.",
	func(options *flag.FlagSet) action {
		level := options.Int("level", int(tool.DeveloperAll), "list settings up to this `LEVEL`: 1 to 3 for users, 4 to 6 for tuners, 7 to 9 (default) for developers")
		asJSON := options.Bool("json", false, "print JSON")
		return func(out io.Writer, names []string) error { return info(out, tool.Verbosity(*level), *asJSON, names) }
	}})

type description struct {
	Version   string             `json:"version"`
	Standard  string             `json:"mpi_version"`
	ABIs      []string           `json:"abis"`
	Providers []providerFinding  `json:"providers"`
	Settings  []describedSetting `json:"settings"`
}

type providerFinding struct {
	Name    string `json:"name"`
	Finding string `json:"finding"`
}

type describedSetting struct {
	Name    string   `json:"name"`
	Value   string   `json:"value"`
	Source  string   `json:"source"`
	Default string   `json:"default"`
	Values  string   `json:"values"`
	Aliases []string `json:"aliases,omitempty"`
	Level   int      `json:"level"`
	Help    string   `json:"help"`
}

func info(out io.Writer, level tool.Verbosity, asJSON bool, names []string) error {
	if level < tool.UserBasic || level > tool.DeveloperAll {
		return misuse("--level %d: the levels are 1 to 9", level)
	}
	values, malformed := tool.Read(os.Environ())
	for _, warning := range values.Warnings() {
		tool.Complain("%s", warning)
	}
	d := description{Version: tool.Version, Standard: "5.0", ABIs: abi.Names[:]}
	for _, p := range network.FindProviders(os.Environ()) {
		d.Providers = append(d.Providers, providerFinding(p))
	}
	var all []string
	for _, s := range settings.All() {
		all = append(all, s.Variable())
		if s.Verbosity <= level && matches(s, names) {
			v := values.Value(s)
			d.Settings = append(d.Settings, describedSetting{s.Variable(), v.Text, v.Source, s.Default, settings.Values(s), s.Aliases, int(s.Verbosity), s.Help})
		}
	}
	if d.Settings == nil {
		return fmt.Errorf("no setting up to level %d has %q in its name%s", level, names[0], tool.Suggest(tool.Prefix+strings.TrimPrefix(names[0], tool.Prefix), all))
	}
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return cmp.Or(encoder.Encode(d), malformed)
	}
	d.print(out, names == nil)
	return malformed
}

func matches(s *tool.Setting, names []string) bool {
	spellings := s.Variable() + " " + strings.Join(s.Aliases, " ")
	return names == nil || slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(spellings, strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
	})
}

func (d description) print(out io.Writer, withHeading bool) {
	if withHeading {
		fmt.Fprintf(out, "mpigo %s (MPI %s)\nABIs: %s\n", d.Version, d.Standard, strings.Join(d.ABIs, ", "))
		for _, p := range d.Providers {
			fmt.Fprintf(out, "Provider %s: %s\n", p.Name, p.Finding)
		}
	}
	for i, s := range d.Settings {
		if withHeading || i > 0 {
			fmt.Fprintln(out)
		}
		source := "default"
		if s.Source != source {
			source = "from the environment's " + s.Source
		}
		fmt.Fprintf(out, "%s=%s  (%s; level %d)\n", s.Name, s.Value, source, s.Level)
		for _, line := range tool.Wrap(s.Help+" Values: "+s.Values+".", 96) {
			fmt.Fprintln(out, "    "+line)
		}
	}
}
