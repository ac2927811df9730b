package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkScan compares Scan with strconv, bit for bit, with both marks.
func checkScan(t *testing.T, number string) {
	t.Helper()
	want, err := strconv.ParseFloat(number, 64)
	wantEnd := len(number)
	if err != nil {
		want, wantEnd = 0, 0
	}
	for _, mark := range []string{".", ","} {
		text := strings.Replace(number, ".", mark, 1) + ";" + strings.Repeat("9", Slack)
		if got, end := Scan([]byte(text), 0, mark[0]); math.Float64bits(got) != math.Float64bits(want) || end != wantEnd {
			t.Fatalf("%s: got %v from %d bytes, want %v from %d", text, got, end, want, wantEnd)
		}
	}
}

func TestScanEdges(t *testing.T) {
	for _, number := range []string{
		"", "-", ".", "-.", "e5", "0", "-0", "0.", ".0", "0e0", "0e999", "1e999", "1e-999", "5e-324", "1e99999999999999999999",
		"1.7976931348623157e308", "9007199254740993", "9999999999999999999", "18446744073709551616",
		"0.9999999999999999999", "00000000000000000000001", "12345678", "1234567.8", "12345678.9", "8.41e21",
	} {
		checkScan(t, number)
	}
}

func TestScanRoundsAsStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	digits := func(most int) string {
		text := make([]byte, rng.IntN(most+1))
		for i := range text {
			text[i] = byte('0' + rng.IntN(10))
		}
		return string(text)
	}
	for range 50_000 {
		number := []string{"", "-"}[rng.IntN(2)] + digits(10) + "." + digits(14)
		checkScan(t, number)
		checkScan(t, strings.Replace(number, ".", "", 1))
		checkScan(t, number+"e"+strconv.Itoa(rng.IntN(60)-30))

		// Numbers at or next to halfway between two floats are the hardest to round.
		v := math.Ldexp(1+rng.Float64(), rng.IntN(62))
		halfway := new(big.Float).SetPrec(60).SetFloat64(v)
		halfway.Add(halfway, big.NewFloat((math.Nextafter(v, math.Inf(1))-v)/2))
		checkScan(t, halfway.Text('g', 19))
	}
}
