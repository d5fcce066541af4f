package spawn

import "testing"

func TestSoftSpawnCounts(t *testing.T) {
	for list, want := range map[string]int{"0:100": 9, "2:10:2,7": 8, "1,2,4,8,16": 8, "20:1:-3": 8, "-4:0": 0, "9": 9,
		"10:12": -1, "5:1": -1, "1:5:0": -1, "1:2:3:4": -1, "many": -1, "": -1} {
		if got, err := largestAllowed(list, 9); err != nil && want != -1 || err == nil && got != want {
			t.Errorf("%q: got %d, %v; want %d", list, got, err, want)
		}
	}
}
