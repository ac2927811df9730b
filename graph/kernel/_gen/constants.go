package main

import (
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The linker aligns data to only 32 bytes, and a vector that straddles two cache
// lines loads at half the speed. So each constant fills two lines, and a routine
// reads them through a pointer that it has rounded up.
const line = 64

// pool holds the constants of all the routines.
var pool struct {
	words []uint64
	base  reg.Register // in the current routine
}

const poolName = "constants"

// findPool lets the current routine use constants.
func findPool() {
	pool.base = asm.GP64()
	asm.LEAQ(operand.NewDataAddr(operand.NewStaticSymbol(poolName), line-1), pool.base)
	asm.ANDQ(operand.I32(-line), pool.base)
}

// pooled returns memory that holds a word in every lane.
func pooled(word uint64) operand.Mem {
	if !slices.Contains(pool.words, word) {
		pool.words = append(pool.words, word)
	}
	return at(pool.base, 2*line*slices.Index(pool.words, word))
}

func writePool() {
	var words []uint64
	for _, word := range pool.words {
		words = append(words, slices.Repeat([]uint64{word}, 2*line/8)...)
	}
	table(poolName, words...)
}
