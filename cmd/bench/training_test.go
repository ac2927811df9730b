package main

import "testing"

// BenchmarkTraining times whole steps of the recipes.
func BenchmarkTraining(b *testing.B) {
	for _, r := range recipes() {
		b.Run(r.name, func(b *testing.B) {
			t, err := r.start(1)
			if err == nil {
				_, err = t.step(b.Context())
			}
			for err == nil && b.Loop() {
				_, err = t.step(b.Context())
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
