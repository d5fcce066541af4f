package provider

import (
	"fmt"

	"mpigo/internal/tool"
)

var logLevel = tool.Declare(tool.Setting{
	Name: "PROVIDER_LOG", Kind: tool.Choice, Default: "none", Choices: []string{"none", "warn", "trace", "info", "debug"},
	Aliases: []string{"FI_LOG_LEVEL"}, Verbosity: tool.UserDetail,
	Help: "What the providers say on standard error, at libfabric's levels: faults that were survived (warn), " +
		"connections (trace), choices (info), each attempt (debug). A level includes those before it.",
})

// A Level is how much a Log says.
type Level int

// The levels, which are libfabric's.
const (
	Warn Level = iota + 1
	Trace
	Info
	Debug
)

// A Log prints what a provider has to say. The zero value is silent.
type Log struct {
	level  Level
	prefix string
}

// NewLog returns the log of one rank's provider.
func NewLog(settings *tool.Settings, rank int, name string) Log {
	return Log{Level(settings.Int(logLevel)), fmt.Sprintf("rank %d: %s", rank, name)}
}

// Printf prints one line if the level is wanted.
func (l Log) Printf(level Level, format string, args ...any) {
	if level <= l.level {
		tool.Complain("%s: %s: %s", l.prefix, logLevel.Choices[level], fmt.Sprintf(format, args...))
	}
}
