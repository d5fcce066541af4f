package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"mpigo/internal/boot"
	"mpigo/internal/check/variable/dwarfread"
	"mpigo/internal/procfs"
	"mpigo/internal/symbol"
	"mpigo/internal/symbol/debuginfo"
	"mpigo/internal/tool"
)

var _ = register(command{
	name: "symbolize", operands: "FILE+OFFSET...",
	summary: "Print the function, source file and line of places in code.",
	prepare: func(options *flag.FlagSet) action {
		pid := options.Int("process", 0, "take addresses in the running process `PID` instead")
		heading := options.String("heading", "", "print a backtrace under this `TEXT`")
		variables := options.Bool("variables", false, "write the variables around one place instead, in the form that the checker reads")
		return func(out io.Writer, operands []string) error {
			sites, err := readSites(operands, *pid)
			if err == nil && *variables {
				err = writeVariables(out, sites)
			} else if err == nil && *heading == "" {
				symbol.Print(out, debuginfo.Resolve(sites))
			} else if err == nil {
				var report strings.Builder
				printBacktrace(io.MultiWriter(out, &report), *heading, sites)
				if *pid == os.Getppid() && tool.Inode(1) == tool.Inode(2) { // a rank that has crashed has started us
					tool.Echo(report.String(), boot.Getenv(procfs.Environ(*pid), tool.AgentVariable), procfs.Read(*pid).Parent)
				}
			}
			return err
		}
	},
})

func readSites(operands []string, pid int) ([]symbol.Site, error) {
	sites, code := make([]symbol.Site, len(operands)), symbol.ReadMap(pid)
	if code == nil {
		return nil, fmt.Errorf("cannot read the memory map of process %d", pid)
	}
	for i, operand := range operands {
		address, err := strconv.ParseUint(operand, 0, 64)
		sites[i] = code.Site(address)
		if pid == 0 {
			sites[i], err = symbol.ParseSite(operand)
		}
		if err != nil {
			return nil, misuse("%w", err)
		}
	}
	return sites, nil
}

func printBacktrace(out io.Writer, heading string, sites []symbol.Site) {
	fmt.Fprintln(out, heading)
	for i, source := range debuginfo.Resolve(sites) {
		site := symbol.Site{Path: filepath.Base(sites[i].Path), Offset: sites[i].Offset}
		where := fmt.Sprintf("(%v)", site)
		if source.Line > 0 {
			where = fmt.Sprintf("at %s:%d", filepath.Base(source.File), source.Line)
		} else if sites[i].Path == "" {
			where = "(in no file)"
		}
		fmt.Fprintf(out, "  #%-2d %s\n", i, symbol.Printable(cmp.Or(source.Function, "?")+" "+where))
	}
}

func writeVariables(out io.Writer, sites []symbol.Site) (err error) {
	if len(sites) != 1 {
		return misuse("--variables takes one place")
	}
	if unit := dwarfread.Unit(sites[0]); unit != nil {
		_, err = out.Write(unit.Encode())
	}
	return err
}
