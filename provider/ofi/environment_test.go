package ofi

import (
	"os"
	"testing"

	"mpigo/internal/tool"
	"mpigo/provider"
)

func TestVariablesHoldOnlyWhileLibfabricStarts(t *testing.T) {
	t.Setenv("FI_UNIVERSE_SIZE", "7")
	t.Setenv("FI_MR_CACHE_MONITOR", "userfaultfd")
	t.Setenv("FI_PSM3_TAGGED_RMA", "")
	os.Unsetenv("FI_PSM3_TAGGED_RMA")
	const shown = "$FI_UNIVERSE_SIZE,$FI_MR_CACHE_MONITOR,$FI_PSM3_TAGGED_RMA"
	var config provider.FabricConfig
	config.Settings, _ = tool.Read(nil)

	undo := setVariables(startVariables(config))
	during := os.ExpandEnv(shown)
	undo()
	if after := os.ExpandEnv(shown); during != "7,memhooks,1" || after != "7,userfaultfd," {
		t.Errorf("%s are %s during the start, and %s after it", shown, during, after)
	}
}
