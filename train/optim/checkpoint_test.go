package optim_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/batch"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train/optim"
)

func checkpoint(t *testing.T) string { return filepath.Join(t.TempDir(), "run.safetensors") }

// trainTo takes a network's loop on to a step, with the batches that belong to each.
func trainTo(t *testing.T, loop *optim.Loop, end int) (losses []float64) {
	for in, err := range batch.Shuffled(8, 3, loop.Steps(), examples(30)...) {
		if loop.Steps() >= end {
			break
		}
		losses = append(losses, ok(loop.Step(t.Context(), ok(in, err)...)))
	}
	return losses
}

func TestAResumedRunIsTheUninterruptedOne(t *testing.T) {
	const steps = 14
	for _, dtype := range []tensor.Dtype{graph.Float32, graph.Float64} {
		whole := network(graph.NewParams(dtype, 1), 4)
		losses := trainTo(t, loopOn(whole), steps)
		for _, stop := range []int{0, 1, 4, 9} {
			path, first := checkpoint(t), network(graph.NewParams(dtype, 1), 4)
			loop := loopOn(first)
			trainTo(t, loop, stop/2)
			ok(first.Call(t.Context(), examples(5)...))
			trainTo(t, loop, stop)
			must(t, optim.Save(path, loop))
			for name, prepare := range map[string]func(*graph.Func, *optim.Loop){
				"before any build":  func(*graph.Func, *optim.Loop) {},
				"after a call":      func(f *graph.Func, _ *optim.Loop) { ok(f.Call(t.Context(), examples(8)...)) },
				"after other steps": func(_ *graph.Func, l *optim.Loop) { trainTo(t, l, 2) },
			} {
				t.Run(fmt.Sprintf("%v/step %d/%s", dtype, stop, name), func(t *testing.T) {
					f := network(graph.NewParams(dtype, 99), 4)
					loop := loopOn(f)
					prepare(f, loop)
					must(t, optim.Resume(path, loop))
					ok(f.Call(t.Context(), examples(3)...))
					near(t, "the losses", 0, trainTo(t, loop, steps), losses[stop:])
					near(t, "the tensors", 0, numbersOf(f.Params()), numbersOf(whole.Params()))
				})
			}
		}
	}
}

// gan returns the loops of a discriminator and of a generator.
func gan(params *graph.Params) []*optim.Loop {
	judge := func(s *graph.Scope, x *G.Node) *G.Node {
		return s.Reusing(func() *G.Node { return nn.Dense(s, "judge.out", nn.Tanh(nn.Dense(s, "judge.in", x, 4)), 1) })
	}
	forge := func(s *graph.Scope) *G.Node { return nn.Dense(s, "forger", nn.Gaussian(s, 8, 3), 2) }
	mean := func(x *G.Node) *G.Node { return array.Mean(array.Softplus(x)) }
	return []*optim.Loop{
		optim.NewLoop(graph.Compile(params, func(s *graph.Scope, in ...*G.Node) G.Nodes {
			return G.Nodes{array.Add(mean(array.Neg(judge(s, in[0]))), mean(judge(s, forge(s))))}
		}), optim.Only(optim.Adam{Beta1: 0.5}, "judge.*")),
		optim.NewLoop(graph.Compile(params, func(s *graph.Scope, _ ...*G.Node) G.Nodes {
			return G.Nodes{mean(array.Neg(judge(s, forge(s))))}
		}), optim.Only(optim.RMSProp{}, "forger.*")),
	}
}

func TestTwoLoopsShareACheckpoint(t *testing.T) {
	play := func(params *graph.Params, loops []*optim.Loop) {
		for range 3 {
			ok(loops[0].Step(t.Context(), wavy(0, 8, 2)))
			forger := numbersOf(params)["forger.W"]
			ok(loops[0].Step(t.Context(), wavy(1, 8, 2)))
			near(t, "the generator after the other's step", 0, numbersOf(params)["forger.W"], forger)
			ok(loops[1].Step(t.Context()))
		}
	}
	path, whole, resumed := checkpoint(t), graph.NewParams(graph.Float32, 1), graph.NewParams(graph.Float32, 2)
	loops, again := gan(whole), gan(resumed)
	play(whole, loops)
	must(t, optim.Save(path, loops...))
	play(whole, loops)

	refused(t, optim.Resume(path, again[0]), "it has more loops")
	refused(t, optim.Resume(path, again[1], again[0]), "another optimiser")
	refused(t, optim.Resume(path, again[0], again[1], again[1]), "no checkpoint of so many loops")
	refused(t, optim.Resume(path, loops[0], again[1]), "the same Params")
	refused(t, optim.Save(path), "one or more loops")
	near(t, "the tensors after those refusals", 0, len(resumed.Tensors()), 0)

	must(t, optim.Resume(path, again...))
	near(t, "the steps", 0, []int{again[0].Steps(), again[1].Steps()}, []int{6, 3})
	play(resumed, again)
	near(t, "the tensors", 0, numbersOf(resumed), numbersOf(whole))
}

func TestACheckpointIsRefusedByAnOptimiserThatRemembersOtherThings(t *testing.T) {
	optimizers := []optim.Optimizer{optim.SGD{}, optim.SGD{Momentum: 0.9}, optim.Adam{}, optim.RMSProp{}, optim.RMSProp{Momentum: 0.9}, optim.Adadelta{}}
	path := checkpoint(t)
	for i, saver := range optimizers {
		loop := optim.NewLoop(bowl(graph.NewParams(graph.Float64, 1), "w"), saver)
		ok(loop.Step(t.Context(), wavy(0, 3)))
		must(t, optim.Save(path, loop))
		for j, reader := range optimizers {
			err := optim.Resume(path, optim.NewLoop(bowl(graph.NewParams(graph.Float64, 1), "w"), reader))
			if (err == nil) != (i == j) {
				t.Errorf("%T%+[1]v from the checkpoint of %T%+[2]v gives the error %v", reader, saver, err)
			}
		}
	}
}

func TestARefusedCheckpointChangesNothing(t *testing.T) {
	whole, f := network(graph.NewParams(graph.Float32, 1), 2), network(graph.NewParams(graph.Float32, 1), 2)
	trainTo(t, loopOn(whole), 6)
	loop, path := loopOn(f), checkpoint(t)
	trainTo(t, loop, 3)
	saveOther := func(l *optim.Loop) {
		trainTo(t, l, 2)
		must(t, optim.Save(path, l))
	}
	other := func(width int) *graph.Func { return network(graph.NewParams(graph.Float32, 2), width) }

	if err := optim.Resume(path, loop); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	saveOther(loopOn(other(3)))
	refused(t, optim.Resume(path, loop), "of another model")
	saveOther(optim.NewLoop(other(2), optim.Adadelta{}))
	refused(t, optim.Resume(path, loop), "another optimiser")
	must(t, whole.Params().Save(path))
	refused(t, optim.Resume(path, loop), "Params.Load for the weights alone")
	saveOther(loopOn(other(2)))
	for size := ok(os.Stat(path)).Size() - 1; size >= 0; size-- {
		must(t, os.Truncate(path, size))
		refused(t, optim.Resume(path, loop), path)
	}

	trainTo(t, loop, 6)
	near(t, "the tensors", 0, numbersOf(f.Params()), numbersOf(whole.Params()))
}

func TestACheckpointOpensAsWeights(t *testing.T) {
	f, path, loaded := network(graph.NewParams(graph.Float64, 1), 4), checkpoint(t), graph.NewParams(graph.Float64, 2)
	loop := loopOn(f)
	trainTo(t, loop, 2)
	must(t, optim.Save(path, loop))
	must(t, loaded.Load(path))
	near(t, "the tensors", 0, numbersOf(loaded), numbersOf(f.Params()))
}

func TestASolverIsSavedOnlyIfItRemembersNothing(t *testing.T) {
	save := func(solver func(rate float64) G.Solver) error {
		loop := optim.NewLoop(bowl(graph.NewParams(graph.Float64, 1), "w"), optim.Solver{New: solver})
		ok(loop.Step(t.Context(), wavy(0, 3)))
		return optim.Save(checkpoint(t), loop)
	}
	must(t, save(func(rate float64) G.Solver { return G.NewVanillaSolver(G.WithLearnRate(rate)) }))
	refused(t, save(func(rate float64) G.Solver { return G.NewMomentum(G.WithLearnRate(rate)) }), "keeps its state to itself")
}

// The test starts itself as a child, which saves after each step until it is killed.
func TestAKilledRunLeavesACheckpointThatResumes(t *testing.T) {
	const variable, width = "DESCENT_TEST_CHECKPOINT", 2000
	fresh := func() *graph.Func { return network(graph.NewParams(graph.Float64, 1), width) }
	if path := os.Getenv(variable); path != "" {
		loop := loopOn(fresh())
		if err := optim.Resume(path, loop); !errors.Is(err, fs.ErrNotExist) {
			must(t, err)
		}
		for {
			trainTo(t, loop, loop.Steps()+1)
			must(t, optim.Save(path, loop))
			fmt.Println("saved") // This ends the child if its parent has gone.
		}
	}
	path, whole, random := checkpoint(t), fresh(), rand.New(rand.NewPCG(1, 0))
	uninterrupted := loopOn(whole)
	for range 8 {
		child := exec.CommandContext(t.Context(), ok(os.Executable()), "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
		child.Env = append(os.Environ(), variable+"="+path)
		output := bufio.NewReader(ok(child.StdoutPipe()))
		must(t, child.Start())
		line, _ := output.ReadString('\n')
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		_, _ = child.Process.Kill(), child.Wait()
		if line != "saved\n" {
			t.Fatalf("the child says %q", line)
		}

		f := fresh()
		loop := loopOn(f)
		must(t, optim.Resume(path, loop))
		if len(trainTo(t, uninterrupted, loop.Steps())) == 0 {
			t.Fatalf("the run is still at step %d", loop.Steps())
		}
		near(t, "the tensors", 0, numbersOf(f.Params()), numbersOf(whole.Params()))
	}
}
