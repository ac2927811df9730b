package basic

import (
	"hash/crc32"
	"math/rand/v2"
)

// RandomFor returns a stream of numbers that depends only on a name and a seed. Saved models rely on it.
func RandomFor(name string, seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(name)))))
}
