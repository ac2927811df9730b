package packed

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"testing/iotest"
)

func TestEveryFloat16(t *testing.T) {
	for bits := range 1 << 16 {
		exponent, fraction := bits>>10&31, float64(bits&1023)/1024
		want := math.Ldexp(1+fraction, exponent-15)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -14)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			want = math.NaN()
		}
		want = math.Copysign(want, float64(-(bits >> 15)))
		got := float64(fromFloat16(uint16(bits)))
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("%#04x gives %v, want %v", bits, got, want)
		}
	}
}

func TestSeveralChunksInEitherOrder(t *testing.T) {
	want := make([]int32, 2*chunkLength+3)
	for i := range want {
		want[i] = int32(i * -7919)
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		raw, _ := binary.Append(nil, order, want)
		got := make([]float64, len(want))
		err := Decode(iotest.HalfReader(bytes.NewReader(raw)), Int32, order == binary.BigEndian, got)
		if err != nil || !slices.EqualFunc(got, want, func(x float64, n int32) bool { return x == float64(n) }) {
			t.Errorf("%v: the numbers differ, with the error %v", order, err)
		}
	}
}

func TestAHugeUint64FitsOnlyAFloat(t *testing.T) {
	raw, floats := LittleEndian([]uint64{1 << 63}), []float64{0}
	if err := Decode(bytes.NewReader(raw), Uint64, false, floats); err != nil || floats[0] != 1<<63 {
		t.Errorf("got %v and the error %v", floats, err)
	}
	if Decode(bytes.NewReader(raw), Uint64, false, []int64{0}) == nil {
		t.Error("an int64 took 2^63")
	}
}
