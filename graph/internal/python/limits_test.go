package python

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// endless has programs that must be stopped, one on each line, with | for a line's end.
const endless = `
while True: pass
x = 0.5|while True: x = x * 0.5 + 1
x = np.random.rand()|while True: x = np.tanh(x)
a = np.random.rand(300, 300)|while True: a = a @ a
a = np.random.rand(1000, 1000)|while True: a = a.T % 0.3
a = np.eye(2)|while True: np.linalg.inv(a)
a = np.zeros(1)|while True: a[0] = a[[0]].sum()
a = np.zeros(1)|while True: a = a[None]
a = np.zeros((1,) * 32)|while True: a.T + a
while True: np.einsum('i,i', [1], [2])
x = []|while True: x.append(np.zeros(100000))
x = []|while True: x.append({1: 2})
x = []|while True: x.append(lambda: 0)
d = {}|for i in itertools.count(): d[i, i] = i
list(itertools.count())
def f(): f()|f()
def f(): return [f() for _ in 'ab']|f()
def f(): yield from f()|list(f())
def f():|  try: f()|  finally: f()|f()
class C:|  def __iter__(self): return C()|list(C())
class C: pass|while True: C = type('C', (C,), {})
class C:|  def __call__(self): self()|C()()
def f(n): return n and f(n - 1)|def g():|  yield f(1500)|x = []|while True: x.append(g()); next(x[-1])
x = []|while True: x.append(i for i in 'ab'); next(x[-1])
while True: sum(i for i in (1, 2))
g = iter([1])|for _ in range(50000): g = zip(g)|next(g)
g = iter([1])|while True: g = (i for i in g)
while True:|  try: import missing|  except: pass
while True:|  try: missing|  except NameError: pass
while True:|  try: 1 / 0|  except: pass
while True: from numpy import *; len
x = np|while True: x = x.a
x = []; x.append(x); np.array(x)
x = []; x.append(x); str(x)
x = []; x.append(x); y = []; y.append(y); x < y
x = ()|for _ in range(50000): x = (x,)|{x: 1}
x = ()|for _ in range(50000): x = [x]|copy.deepcopy(x)
x = ()|for _ in range(60): x = (x, x)|isinstance(1, x)
x = 1|for _ in range(30): x = [x, x]|np.array(x)
{(0,) * 1000000: 1}
x = [0]|while True: x += x
x = [0] * 10**6|while True: np.sum(x)
d = dict.fromkeys(range(100000))|while True: iter(d)
d = dict.fromkeys(range(100000))|while True: copy.copy(d)
d = dict.fromkeys(range(100000))|for i in d: del d[i]
s = 'a'|while True: s += s
s = 'a' * 5000000|while True: len(s)
s = 'a' * 5000000; x = [s] * 100000|while True: s[:0] + 'b' in x or {*x}
s = 'a' * 5000000|list(s)
s = '{}' * 1000|while True: s.format(*s)
getattr(np, 'a' * 1000000)()
'a' * 10**12
[0] * 10**12
range(10**12)
np.zeros((10**6, 10**6))
np.zeros((0, 10**15))
np.zeros(10**6)[:, None] + np.zeros(10**6)
np.tile(np.zeros(1000), 10**6)
np.pad(np.zeros((2, 2)), 10**5)
np.linalg.det(np.eye(1000))
np.sort(np.random.rand(10**6))`

// contained runs a program as a user's, and fails if that is too slow or shows a fault of ours.
func contained(t *testing.T, prelude *File, source string, allowance int) *Error {
	t.Helper()
	const patience = 30 * time.Second // for a slow machine with the race detector
	defer time.AfterFunc(patience, func() { panic("this does not end:\n" + source) }).Stop()
	m := New(prelude)
	defer m.Close()
	m.Work = tape.MaxWork - allowance
	err := m.Do(func() {
		if cells := m.floats(m.execute(syntax.ParseFile(source))); len(cells) > 0 {
			_, _ = m.Gradient(cells[0]) // it may refuse, but not panic
		}
	})
	if isInternal(err) {
		t.Errorf("%s\n%v", source, err.Cause)
	}
	return err
}

func TestEndlessProgramsAreRefused(t *testing.T) {
	prelude, _, _ := stored(t)
	allowance := tape.MaxWork / 20
	if *full {
		allowance = tape.MaxWork
	}
	for line := range strings.Lines(strings.TrimSpace(endless)) {
		t.Run("", func(t *testing.T) {
			t.Log(line)
			err := contained(t, prelude, strings.ReplaceAll(line, "|", "\n"), allowance)
			if err == nil || err.Cause.Type != "" || !strings.Contains(err.Cause.Message, ": ") || len(err.Cause.Message) > 500 {
				t.Errorf("got %v, want a short refusal with a cure", err)
			}
		})
	}
}

func TestTangledGradientsAreRefused(t *testing.T) {
	for _, source := range []string{
		"x = np.random.rand()\nfor _ in range(6000): x = np.tanh(x)\nx",
		"x = [np.random.rand()]\nfor _ in range(2000): x.append(np.tanh(x[-1]))\nnp.sum(np.array(x)[:, None] * np.ones(200))",
		"x = [np.random.rand()]\nfor _ in range(1000): x.append(np.sum(x) / 2)\nx[-1]",
	} {
		m := New(Parse(""))
		var loss tape.Cell
		if err := m.Do(func() { loss = m.number(m.execute(syntax.ParseFile(source))).Cell }); err != nil {
			t.Fatal(err.Cause)
		}
		if _, err := m.Gradient(loss); err == nil {
			t.Errorf("%s is not refused", source)
		}
	}
}

func TestLongProgramsAreRefused(t *testing.T) {
	for _, source := range []string{
		"1" + strings.Repeat(" + 1", 30_000),
		"def f(): return f()" + strings.Repeat(" < 1", 5000) + "\nf()",
		"if 0: pass\n" + strings.Repeat("elif 0: pass\n", 1000),
		"if 0: pass\nelse: x" + strings.Repeat(".a", 30_000),
		strings.Repeat("(", 10_000),
	} {
		if err := contained(t, Parse(""), source, tape.MaxWork); err == nil || err.Cause.Type != "" {
			t.Errorf("%.60s gives %v, want a refusal", source, err)
		}
	}
}

func TestNothingOutsideIsReached(t *testing.T) {
	for _, source := range []string{
		"open('file', 'w')", "eval('1')", "exec('x = 1')", "__import__('os')", "input()", "np.save('file', 1)",
		"import os; os.getcwd()", "from os import getcwd; getcwd()", "import sys; sys.exit()", "().__class__.__bases__",
	} {
		if err := contained(t, Parse(""), "try: "+source+"\nexcept: pass", tape.MaxWork); err == nil && !strings.Contains(source, "import ") {
			t.Errorf("the refusal of %s is caught", source)
		}
		if err := contained(t, Parse(""), source, tape.MaxWork); err == nil || err.Cause.Type != "" {
			t.Errorf("%s gives %v, want a refusal", source, err)
		}
	}
}

// assorted has arguments of every type, and of awkward sizes.
var assorted = strings.Fields(`None True 0 1 -1 2 3 -9 10**15 -10**15 0.5 1e300 np.nan np.inf '' 'a' 'ij' '%d{0}' ... () (0,) (1,0) (-1,2) (None,) [] [[]] [0,0]
	[A,A] [1,[2]] {} {1:2} {1} slice(1) len int np.zeros(0) np.zeros((0,2)) np.zeros((2,0),int) np.array(1) np.array(True) v[0] v k M A K S T odd
	tv tk tM tA tT tv[0] iter(k) object object() np property(len) A.dtype`)

// oddCall writes a call of f with any arguments.
func oddCall(random *rand.Rand) string {
	arguments := make([]string, random.IntN(5))
	for i := range arguments {
		arguments[i] = assorted[random.IntN(len(assorted))]
	}
	if random.IntN(5) == 0 {
		arguments = append(arguments, []string{"axis=", "out=", "dtype="}[random.IntN(3)]+assorted[random.IntN(len(assorted))])
	}
	return "f(" + strings.Join(arguments, ", ") + ")"
}

// callOddly calls one of the library's names, private ones too, with arguments that a seed picks.
func callOddly(t *testing.T, prelude *File, name string, seed uint64) {
	t.Helper()
	m, call := New(prelude), oddCall(rand.New(rand.NewPCG(seed, 0)))
	defer m.Close()
	m.Work = tape.MaxWork - 200_000
	err := m.Do(func() {
		m.Globals.Names["f"] = m.member(name)
		m.words(m.execute(syntax.ParseFile(call)), nil)
	})
	if isInternal(err) {
		t.Errorf("%s%s: %v", name, call[1:], err.Cause)
	}
}

func TestOddArguments(t *testing.T) {
	prelude, _, _ := stored(t)
	for i, name := range slices.Repeat(slices.Sorted(maps.Keys(library)), 5) {
		callOddly(t, prelude, name, uint64(i))
	}
}

func FuzzLibrary(f *testing.F) {
	prelude, _, _ := stored(f)
	names := slices.Sorted(maps.Keys(library))
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		for range 100 {
			callOddly(t, prelude, names[random.IntN(len(names))], random.Uint64())
		}
	})
}

func FuzzRun(f *testing.F) {
	prelude, snippets, _ := stored(f)
	for i := 0; i < len(snippets); i += 10 {
		f.Add(snippets[i].program)
	}
	f.Fuzz(func(t *testing.T, source string) {
		contained(t, prelude, source, 200_000)
		contained(t, Parse(source), "x, f, r", 200_000)
	})
}
