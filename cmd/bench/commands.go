package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// commands returns the benchmarks of the descent command, from start to exit.
func (b *bench) commands() (all []benchmark) {
	binary := filepath.Join(b.dir, "descent.exe")
	prepare := sync.OnceValue(func() error {
		_, err := b.largeFile()
		if err == nil {
			_, err = b.output(nil, "go", "build", "-o", binary, "github.com/descent/descent/cmd/descent")
		}
		if err == nil {
			err = b.quietly(binary, "fit", "large.csv", "--save", "model.json")
		}
		return err
	})
	for _, line := range []string{
		"--help", "data synthetic --rows 10000", "gradcheck", "fit synthetic", "fit housing",
		"fit large.csv", "predict model.json large.csv", "study housing", "study synthetic",
	} {
		all = append(all, benchmark{"`descent " + line + "`", func() (r row, err error) {
			if err := prepare(); err != nil {
				return r, err
			}
			args := strings.Fields(line)
			if r.ours, err = timed(func() (float64, error) { return 0, b.quietly(binary, args...) }); err != nil || b.python == "" {
				return r, err
			}
			if script, ok := scripts[args[0]]; ok && strings.HasSuffix(line, "large.csv") {
				peer, err := timed(func() (float64, error) { return 0, b.quietly(b.python, "-c", script) })
				r.peers = map[string]timing{"Polars and NumPy": peer}
				return r, err
			}
			return r, nil
		}})
	}
	return all
}

// scripts do the least that a Python user would for the same job.
var scripts = map[string]string{
	"fit": `import numpy, polars
a = polars.read_csv("large.csv").with_columns(one=1.0)
print(numpy.linalg.lstsq(a.drop("y").to_numpy(), a["y"].to_numpy())[0])`,
	"predict": `import numpy, polars, sys
x = polars.read_csv("large.csv").drop("y").to_numpy()
polars.DataFrame({"prediction": x @ numpy.linspace(0.1, 1, 20) + 1}).write_csv(sys.stdout.buffer)`,
}

// quietly runs a program in the scratch folder and drops what it prints.
func (b *bench) quietly(program string, args ...string) error {
	var complaint bytes.Buffer
	command := exec.CommandContext(b, program, args...)
	command.Dir, command.Stderr = b.dir, &complaint
	if err := command.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &complaint)
	}
	return nil
}

func (b *bench) output(env []string, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(b, program, args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	return command.Output()
}

// printConditions times some steps on a lesser machine. Each condition needs a
// process of its own.
func (b *bench) printConditions() error {
	if !b.only.MatchString("conditions") {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fmt.Print("\n| step | as above | AVX2 | portable | one core | one core busy |\n|---|--:|--:|--:|--:|--:|\n")
	for _, i := range []int{1, 2, 4, 5} {
		fmt.Printf("| %s |", problems()[i])
		for _, setting := range []string{"GODEBUG=", "GODEBUG=cpu.avx512f=off", "GODEBUG=cpu.avx2=off", "GOMAXPROCS=1", "busy"} {
			stop, env := func() {}, []string{setting}
			if setting == "busy" {
				hog := exec.CommandContext(b, self, "-role", "hog")
				if err := hog.Start(); err != nil {
					return err
				}
				stop, env = func() { _, _ = hog.Process.Kill(), hog.Wait() }, nil
			}
			cell, err := b.output(env, self, "-role", strconv.Itoa(i))
			if stop(); err != nil {
				return err
			}
			fmt.Printf(" %s |", cell)
		}
		fmt.Println()
	}
	return nil
}

// assist is the other side of printConditions: it keeps a core busy for a
// while, or times the step of the problem with the given number.
func (b *bench) assist(role string) error {
	i, err := strconv.Atoi(role)
	if err != nil {
		for start := time.Now(); time.Since(start) < time.Minute; {
			continue
		}
		return nil
	}
	p := problems()[i]
	t, err := b.ourStep(p, p.data(), p.settings())
	_, failure := fmt.Print(duration(t.Seconds))
	return cmp.Or(err, failure)
}
