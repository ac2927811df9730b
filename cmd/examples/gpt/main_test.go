package main

import (
	"bytes"
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const pattern = "the cat sat. "

func textFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func small(t *testing.T, steps int) config {
	return config{
		size:        size{Blocks: 1, Heads: 2, Width: 32, Context: 4},
		text:        textFile(t, strings.Repeat(pattern, 50)),
		out:         t.TempDir(),
		prompt:      "the c",
		steps:       steps,
		length:      20,
		temperature: 0.1,
		seed:        1,
	}
}

// output returns what a run prints.
func output(ctx context.Context, t *testing.T, c config) string {
	t.Helper()
	var stdout strings.Builder
	if err := run(ctx, c, &stdout); err != nil {
		t.Fatal(err)
	}
	return stdout.String()
}

func checkpoint(t *testing.T, c config) []byte {
	t.Helper()
	data, err := os.ReadFile(c.checkpoint())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// An interrupter is a log that cancels a run when that saves a checkpoint.
type interrupter context.CancelFunc

func (cancel interrupter) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("saving")) {
		cancel()
	}
	return len(line), nil
}

func TestLearnsAndResumes(t *testing.T) {
	const steps = saveEvery + 20
	const want = "the cat sat. the cat sat.\n"
	whole := small(t, steps)
	if got := output(t.Context(), t, whole); got != want {
		t.Errorf("it sampled %q, want %q", got, want)
	}
	if _, err := os.Stat(filepath.Join(whole.out, "loss.png")); err != nil {
		t.Error(err)
	}

	saved := checkpoint(t, whole)
	if got := output(t.Context(), t, config{out: whole.out, prompt: "the cat sat. th", length: 10, temperature: 0.1}); got != want {
		t.Errorf("without a text it sampled %q, want %q", got, want)
	}

	paused := small(t, steps)
	ctx, cancel := context.WithCancel(t.Context())
	defer log.SetOutput(log.Writer())
	log.SetOutput(interrupter(cancel))
	if output(ctx, t, paused) != "" || bytes.Equal(checkpoint(t, paused), saved) {
		t.Fatal("the run was not interrupted")
	}
	var lines strings.Builder
	log.SetOutput(&lines)
	output(t.Context(), t, paused)
	if !strings.Contains(lines.String(), "resumed at step 250") {
		t.Errorf("the run did not resume:\n%s", &lines)
	}
	if !bytes.Equal(checkpoint(t, paused), saved) {
		t.Error("the resumed run ended with another checkpoint than the whole one")
	}
}

func TestRefusals(t *testing.T) {
	trained := small(t, 1)
	output(t.Context(), t, trained)
	saved := checkpoint(t, trained)

	// This alphabet and these heads leave every shape as it was, so the weights would not tell.
	for want, change := range map[string]func(*config){
		`adds "b" and lacks "c"`: func(c *config) { c.text = textFile(t, strings.Repeat("the bat sat. ", 50)) },
		"has the size":           func(c *config) { c.size.Heads = 4 },
		"lower -context":         func(c *config) { c.text = textFile(t, pattern) },
		"never seen 'd'":         func(c *config) { c.prompt = "the dog" },
		"has no model":           func(c *config) { c.text, c.out = "", t.TempDir() },
		"at least 1":             func(c *config) { c.size.Context = 0 },
	} {
		c := trained
		change(&c)
		if err := run(t.Context(), c, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	if !bytes.Equal(checkpoint(t, trained), saved) {
		t.Error("a run that was refused changed the checkpoint")
	}
}
