package main

import "testing"

func TestChapterNamesThatGoSkipsAreRefused(t *testing.T) {
	for name, good := range map[string]bool{
		"windows": true, "onesided_memory": true, "io_access": true,
		"onesided_windows": false, "io_linux": false, "io_arm64": false, "io_linux_test": false, "requests_test": false, "_io": false,
	} {
		if err := checkChapterName(name); (err == nil) != good {
			t.Errorf("%s.api: got %v", name, err)
		}
	}
}
