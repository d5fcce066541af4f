package tool

import (
	"slices"
	"strings"
	"testing"
)

var (
	testSize   = Declare(Setting{Name: "TEST_SIZE", Kind: Bytes, Default: "1K", Min: 1, Max: 1 << 30, Aliases: []string{"OTHER_SIZE"}})
	testColour = Declare(Setting{Name: "TEST_COLOUR", Kind: Choice, Default: "red", Choices: []string{"red", "green"}})
)

func TestValuesAsPeopleWriteThem(t *testing.T) {
	for entry, want := range map[string]int{
		"MPIGO_TEST_SIZE=": 1024, "MPIGO_TEST_SIZE= 7 ": 7, "MPIGO_TEST_SIZE=2k": 2048, "MPIGO_TEST_SIZE=3 MiB": 3 << 20,
		"OTHER_SIZE=5,host": 5, "OTHER_SIZE=many": 1024,
	} {
		if s, err := Read([]string{entry}); err != nil || s.Int(testSize) != want {
			t.Errorf("%s gives %d, %v; want %d", entry, s.Int(testSize), err, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for entry, want := range map[string]string{
		"MPIGO_TEST_SIZE=big": "MPIGO_TEST_SIZE=big: not a size", "MPIGO_TEST_SIZE=2G": "the most is 1073741824",
		"MPIGO_TEST_SIZE=0": "the least is 1", "MPIGO_TEST_SIZE=9999999999999G": "not a size",
		"MPIGO_TEST_COLOUR=geren": "did you mean green?",
	} {
		s, err := Read([]string{entry})
		if err == nil || !strings.Contains(err.Error(), want) || s.Int(testSize) != 1024 || s.Text(testColour) != "red" {
			t.Errorf("%s gives %v; want %q and the defaults", entry, err, want)
		}
	}
	s, _ := Read([]string{"MPIGO_TEST_SZIE=1", "PATH=/bin"})
	if want := []string{"MPIGO_TEST_SZIE is not a setting and is ignored; the nearest is MPIGO_TEST_SIZE"}; !slices.Equal(s.Warnings(), want) {
		t.Errorf("warnings: %q", s.Warnings())
	}
}
