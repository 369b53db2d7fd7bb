package bench

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A table is printed as Markdown, once all benchmarks have run.
type table [][]string

var comparisons, growths, interfaces table

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (t table) print(heads ...string) {
	if len(t) == 0 {
		return
	}
	fmt.Println()
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	for _, row := range slices.Concat(table{heads, slices.Repeat([]string{"---"}, len(heads))}, t) {
		fmt.Fprintf(w, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	w.Flush()
}

// A series is the results of all rounds of one measurement.
type series struct {
	unit   string
	values []float64
}

func (s *series) add(value float64, unit string) { s.values, s.unit = append(s.values, value), unit }

func (s *series) addTime(d time.Duration) { s.add(d.Seconds()*1e3, "ms") }

func (s *series) percentile(p int) float64 {
	return slices.Sorted(slices.Values(s.values))[len(s.values)*p/100]
}

func (s *series) median() float64 { return s.percentile(50) }

// String gives the median to three significant digits, or as a whole number.
func (s *series) String() string {
	decimals := max(0, 2-int(math.Floor(math.Log10(s.median()))))
	return fmt.Sprintf("%.*f %s", decimals, s.median(), s.unit)
}

// A target judges h2c's median beside a peer's.
type target func(ours, theirs float64) (ratio, goal string, met bool)

func timesLess(factor float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%.2fx less", theirs/ours), fmt.Sprintf("%gx less", factor), theirs/ours >= factor
	}
}

func within(factor float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%.2fx", ours/theirs), fmt.Sprintf("within %gx", factor), ours/theirs <= factor
	}
}

func atLeast(factor float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%.2fx", ours/theirs), fmt.Sprintf("%gx or more", factor), ours/theirs >= factor
	}
}

func compare(work string, ours *series, peer string, theirs *series, judge target) {
	ratio, goal, met := judge(ours.median(), theirs.median())
	comparisons.add(work, ours.String(), peer, theirs.String(), ratio, goal, verdict(met))
}

// bound reports a measurement that has a limit and no peer.
func bound(work string, ours *series, limit float64) {
	comparisons.add(work, ours.String(), "", "", "", fmt.Sprintf("under %g %s", limit, ours.unit), verdict(ours.median() < limit))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

// interleave gives each contender a turn in each round, and another one goes first each time.
func interleave(rounds int, contenders ...func()) {
	for round := range rounds {
		for i := range contenders {
			contenders[(round+i)%len(contenders)]()
		}
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
