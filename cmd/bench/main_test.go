package main

import "testing"

func TestStockGorgoniaComputesTheSameLosses(t *testing.T) {
	b := &bench{Context: t.Context()}
	p := linear(40, 3)
	r, err := b.step(p, p.settings())
	if err == nil {
		err = r.print(p.String())
	}
	if err != nil {
		t.Fatal(err)
	}
	if r.stock.Check *= 1.001; r.print(p.String()) == nil {
		t.Error("a side with a different loss was timed")
	}
}
