package train

import (
	"cmp"
	"math"
	"slices"
)

// ascending returns the places of some values, none negative, from the least up.
//
// It deals them into buckets by their leading bits, and sorts each: on a million
// values that is several times as fast as one sort.
func ascending(values []float64) []int {
	order, ends := inBuckets(values)
	start := 0
	for _, end := range ends {
		sortByValue(order[start:end], values)
		start = end
	}
	return order
}

func sortByValue(places []int, values []float64) {
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
}

// inBuckets returns the places of the values, sorted only as far as their buckets,
// and where each bucket ends.
func inBuckets(values []float64) (order, ends []int) {
	key := func(v float64) uint64 { return math.Float64bits(math.Abs(v)) } // in the order of the values
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, v := range values {
		least, most = min(least, key(v)), max(most, key(v))
	}
	shift := 0
	for (most-least)>>shift >= uint64(len(values)) {
		shift++
	}
	ends = make([]int, len(values)+1)
	for _, v := range values {
		ends[(key(v)-least)>>shift+1]++
	}
	for b := range values {
		ends[b+1] += ends[b]
	}
	order = make([]int, len(values))
	for i, v := range values {
		b := (key(v) - least) >> shift
		order[ends[b]] = i
		ends[b]++
	}
	return order, ends
}
