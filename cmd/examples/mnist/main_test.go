package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
)

const side = 10

// stripes returns noisy images, in each of which the row that its label names is bright.
func stripes(n int) (pixels, labels []byte) {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	for range n {
		label := random.IntN(classes)
		labels = append(labels, byte(label))
		for i := range side * side {
			pixel := random.IntN(50)
			if i/side == label {
				pixel += 200
			}
			pixels = append(pixels, byte(pixel))
		}
	}
	return pixels, labels
}

// writeIDX writes an array of bytes, and gzips it if the name asks for that.
func writeIDX(t *testing.T, path string, data []byte, shape ...int) {
	t.Helper()
	file := []byte{0, 0, 8, byte(len(shape))}
	for _, n := range shape {
		file = binary.BigEndian.AppendUint32(file, uint32(n))
	}
	file = append(file, data...)
	if filepath.Ext(path) == ".gz" {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(file) // A buffer takes everything.
		w.Close()
		file = packed.Bytes()
	}
	if err := os.WriteFile(path, file, 0o666); err != nil {
		t.Fatal(err)
	}
}

// small returns a short run on a gzipped training set and a plain test set.
func small(t *testing.T) config {
	c := config{data: t.TempDir(), out: t.TempDir(), epochs: 2, seed: 1}
	pixels, labels := stripes(600)
	writeIDX(t, filepath.Join(c.data, "train-images-idx3-ubyte.gz"), pixels, len(labels), side, side)
	writeIDX(t, filepath.Join(c.data, "train-labels-idx1-ubyte.gz"), labels, len(labels))
	pixels, labels = stripes(100)
	writeIDX(t, filepath.Join(c.data, "t10k-images-idx3-ubyte"), pixels, len(labels), side, side)
	writeIDX(t, filepath.Join(c.data, "t10k-labels-idx1-ubyte"), labels, len(labels))
	return c
}

func TestLearns(t *testing.T) {
	c := small(t)
	var stdout strings.Builder
	if err := run(t.Context(), c, &stdout); err != nil {
		t.Fatal(err)
	}

	params := graph.NewParams(graph.Float32, 0)
	if err := params.Load(filepath.Join(c.out, "weights.safetensors")); err != nil {
		t.Fatal(err)
	}
	test, err := readSet(c.data, "t10k")
	if err != nil {
		t.Fatal(err)
	}
	loss, accuracy, err := evaluate(t.Context(), graph.Compile(params, score), test)
	if err != nil || accuracy < 0.95 {
		t.Errorf("the saved weights have an accuracy of %v, with the error %v", accuracy, err)
	}
	last := fmt.Sprintf("epoch 2: test loss %.4f, accuracy %.2f%%\n", loss, 100*accuracy)
	if !strings.HasSuffix(stdout.String(), last) {
		t.Errorf("it printed %q, which should end in %q", &stdout, last)
	}
	if _, err := os.Stat(filepath.Join(c.out, "loss.png")); err != nil {
		t.Error(err)
	}
}

func TestInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := run(ctx, small(t), io.Discard); err != nil {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	missing, unequal := small(t), small(t)
	missing.data = t.TempDir()
	writeIDX(t, filepath.Join(unequal.data, "t10k-labels-idx1-ubyte"), []byte{1, 2}, 2)
	for want, c := range map[string]config{"set -data": missing, "must be N×H×W and N": unequal, "-epochs is 0": {}} {
		if err := run(t.Context(), c, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
