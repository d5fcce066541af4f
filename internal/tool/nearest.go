package tool

import "strings"

// Nearest returns the candidate that the fewest typing slips would turn into word.
func Nearest(word string, candidates []string) string {
	best, fewest := "", -1
	for _, candidate := range candidates {
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); fewest < 0 || d < fewest {
			best, fewest = candidate, d
		}
	}
	return best
}

// Suggest returns " (did you mean X?)" for the nearest candidate, or "" if none is close.
// Dashes at the start do not count.
func Suggest(word string, candidates []string) string {
	bare := func(s string) string { return strings.ToLower(strings.TrimLeft(s, "-")) }
	best, fewest := "", (len(bare(word))+1)/4+1
	for _, candidate := range candidates {
		if d := editDistance(bare(word), bare(candidate)); d < fewest {
			best, fewest = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + best + "?)"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	const longest = 200 // bounds the work on absurd input
	a, b = a[:min(len(a), longest)], b[:min(len(b), longest)]
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			replace := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, replace)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
