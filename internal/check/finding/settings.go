package finding

import "mpigo/internal/tool"

// The settings of the checker.
var (
	CheckSetting = tool.Declare(tool.Setting{
		Name: "CHECK", Kind: tool.Boolean, Default: "0", Verbosity: tool.UserBasic,
		Help: "Look for mistakes in the program's use of MPI, and fail the job if there is one. It must be the same in all ranks.",
	})
	IgnoreSetting = tool.Declare(tool.Setting{
		Name: "CHECK_IGNORE", Kind: tool.Text, Verbosity: tool.UserBasic,
		Help: "The findings to silence, with commas between: KIND, KIND:LIBRARY or all:LIBRARY, as in leak,all:libhdf5.",
	})
	SARIFSetting = tool.Declare(tool.Setting{
		Name: "CHECK_SARIF", Kind: tool.Text, Verbosity: tool.UserBasic,
		Help: "A file to which rank 0 also writes the findings, in SARIF 2.1.0.",
	})
)
