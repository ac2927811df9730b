package homework_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/descent/descent/graph/gradcheck/homework"
)

// outcome returns what a user would read of a file's check, on one line.
func outcome(t *testing.T, name, code, run string) string {
	t.Helper()
	report, err := homework.Check(t.Context(), homework.File{Name: name, Content: []byte(code)}, homework.Settings{Run: run})
	if err == nil {
		return strings.Join(strings.Fields(report.String()), " ")
	}
	if !errors.As(err, new(*homework.Error)) {
		t.Errorf("the error is a %T", err)
	}
	return "ERROR " + strings.Join(strings.Fields(err.Error()), " ")
}

func TestScripts(t *testing.T) {
	const x = "x = np.random.randn(4, 3)\n"
	for name, c := range map[string]struct{ code, want string }{
		"a branch that only large draws reach, right": {x + "loss = np.sum(np.where(abs(x) < 8, x**2, 16*abs(x) - 64))\ndx = np.where(abs(x) < 8, 2*x, 16*np.sign(x))", `^OK`},
		"a branch that only large draws reach, wrong": {x + "loss = np.sum(np.where(abs(x) < 8, x**2, 16*abs(x) - 64))\ndx = np.where(abs(x) < 8, 2*x, 8*np.sign(x))", `^FAIL.*line 3.*16`},
		"a branch that no draw reaches":               {"x = np.random.rand(4)\nloss = np.sum(np.where(x > 0, x, 0.1*x))\ndx = np.ones(4)\ndx[x < 0] *= 0.3", `^FAIL.*line 4: No draw took`},
		"an if that no draw reaches":                  {"x = np.random.rand()\nloss = x * x\nif x > 2:\n    dx0 = 5 * x\nelse:\n    dx0 = 2 * x\ndx = dx0", `^FAIL.*line 3: No draw took`},
		"a bound that the gradient lacks":             {x + "loss = np.sum(np.minimum(x, 6)**2)\ndx = 2 * x", `^FAIL`},
		"a path for errors":                           {x + "if np.abs(x).max() > 1e9:\n    raise ValueError('large')\nloss = np.sum(x**2)\ndx = 2*x", `^OK`},
		"a branch on an option":                       {x + "mode = 'a'\nloss = np.sum(x**2)\ndx = 2*x if mode == 'a' else 7*x", `^OK`},
		"a guard against dividing by zero":            {x + "loss = np.linalg.norm(x)\ndx = x / loss if loss > 0 else np.zeros((4, 3))", `^OK`},
		"a bound that keeps exp in range":             {x + "loss = np.sum(np.exp(np.clip(x, -500, 500)))\ndx = np.exp(x)", `^OK`},
		"a guard that the gradient leaves out":        {x + "p = 1/(1 + np.exp(-2*x))\nloss = -np.sum(np.log(p + 1e-7))\ndx = 2*(p - 1)", `^OK.*guards left out`},
		"a slip no larger than a guard's effect":      {x + "loss = np.sum(x**2)\ndx = 2.0001*x", `^FAIL`},
		"a slip in a tiny loss":                       {x + "loss = 1e-9*np.sum(x**2)\ndx = 1e-9*x", `^FAIL.*factor of 2`},
		"a slip in a small gradient beside a large":   {x + "b = np.random.randn(3)\nloss = 1e5*np.sum(x**2) + 1e-3*np.sum(b**2)\ndx = 2e5*x\ndb = 1e-3*b", `^FAIL.*db is 0.5 times`},
		"a gradient that is truly zero":               {x + "b = np.random.randn(3)\nz = x + b\nc = z - z.mean(0)\nloss = np.sum(c**3)\ndx = 3*c**2 - (3*c**2).mean(0)\ndb = dx.sum(0)", `^OK`},
		"a kink, with a slope between the two":        {"x = np.array([0., 1, -1])\nloss = np.sum(np.maximum(x, 0))\ndx = 1.0*(x > 0)", `^OK.*kink`},
		"a kink, with a slope outside them":           {"x = np.array([0., 1, -1])\nloss = np.sum(np.maximum(x, 0))\ndx = np.array([2., 1, 0])", `^FAIL`},
		"NaN in a branch that is not taken":           {x + "loss = np.sum(np.where(x > 0, np.sqrt(x), 0))\ndx = np.where(x > 0, 0.5/np.sqrt(x), 0)", `^OK`},
		"NaN for a gradient":                          {x + "loss = np.sum(x)\ndx = x * np.nan", `^FAIL`},
		"a loss that is NaN":                          {x + "loss = np.sum(np.log(x))\ndx = 1/x", `^ERROR.*line 2: the loss is NaN`},
		"a point that shows nothing":                  {"x = np.zeros(3)\nloss = np.sum(x**2)\ndx = 7*x", `^ERROR.*every slope is zero`},
		"a transposed shape":                          {x + "loss = np.sum(x**2)\ndx = 2*x.T", `^FAIL. dx has the shape \(3, 4\).*dx = 2\*x$`},
		"axes of length 1":                            {"x = np.random.randn(3)\nloss = x @ x\ndx = 2*x[:, None]", `^OK`},
		"a variable that is changed later":            {x + "x *= 3\nloss = np.sum(x**2)\ndx = 6*x", `^OK`},
		"a dictionary of gradients":                   {"p = {'W': np.random.randn(2), 'b': 0.5, 'c': 2.0}\nloss = p['W'] @ p['W'] * p['b']\ndp = {'dW': 2*p['W']*p['b'], 'b': p['W'] @ p['W']}", `^OK.*no gradient to check for p\['c'\]`},
		"a gradient from above that is scaled":        {x + "out = x**2\ndout = 0.1 * np.random.randn(4, 3)\ndx = 2*x*dout", `^OK. dx agrees`},
		"a penalty that only the loss has":            {x + "reg = 0.3\nloss = np.sum(np.sin(x)) + reg*np.sum(x**2)\ndx = np.cos(x)", `^FAIL.*dx = np.cos\(x\) \+ 2\*reg \* x `},
		"a penalty that only the gradient has":        {x + "loss = np.sum(np.sin(x))\ndx = np.cos(x) + 0.2*x", `^FAIL.*the loss is what is wrong`},
		"two slips":                                   {x + "b = np.random.randn(3)\nloss = np.sum(np.sin(x)) + b @ b\ndx = -np.cos(x)\ndb = b", `^FAIL.*line 4.*wrong sign.*line 5.*factor of 2`},
		"claims under the main block":                 {"def f(x):\n    return x @ x, 2*x\nif __name__ == '__main__':\n    x = np.random.randn(3)\n    loss, dx = f(x)\n    open('log', 'w')", `^OK`},
		"a gradient that is left to fill in":          {x + "loss = np.sum(x)\ndx = None", `^ERROR.*line 3: dx is None`},
		"a loss that is an array":                     {x + "loss = x**2\ndx = 2*x", `^ERROR.*line 2: loss is an array`},
		"nothing to differentiate":                    {x + "dx = 2*x", `^ERROR.*nothing to differentiate`},
		"an endless loop":                             {x + "while True:\n    pass\nloss = dx = 1", `^ERROR.*each loop ends`},
		"a huge array":                                {"x = np.random.randn(10**6, 10**6)\nloss = dx = 1", `^ERROR.*line 1.*past the limit`},
		"reading a file":                              {"x = np.load('x.npy')\nloss = dx = 1", `^ERROR.*line 1.*no input or output`},
		"a long chain of operations":                  {"x = np.random.randn(800)\ntotal = 0\nfor v in x:\n    total += v*v\nloss = total\ndx = 2*x", `^OK`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outcome(t, "a.py", c.code, ""); !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("want %s, got %s", c.want, got)
			}
		})
	}
}

const (
	mean    = "import numpy as np\n\ndef f(x):\n    # é\n    n = len(x)\n    return np.mean(x**2), 2 * x\n"
	meanRun = "x = np.random.randn(5)\nloss, dx = f(x)"
)

func TestFixHoldsAtOtherSizes(t *testing.T) {
	code := strings.Replace(mean, "    n = len(x)\n", "    k = 5\n", 1)
	if got := outcome(t, "a.py", code, meanRun); !strings.Contains(got, "2 * x / x.shape[0]") {
		t.Errorf("the fix is an accident: %s", got)
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	want := outcome(t, "a.py", mean, meanRun)
	if !strings.Contains(want, "line 6") || !strings.Contains(want, "2 * x / n") {
		t.Fatal(want)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mean)
	if err != nil {
		t.Fatal(err)
	}
	for name, code := range map[string]string{
		"Windows":             strings.ReplaceAll(mean, "\n", "\r\n"),
		"old Macintosh":       strings.ReplaceAll(mean, "\n", "\r"),
		"a byte order mark":   "\uFEFF" + mean,
		"UTF-16":              utf16,
		"Latin-1":             strings.ReplaceAll(mean, "é", "\xe9"),
		"tabs":                strings.ReplaceAll(mean, "    ", "\t"),
		"no end of line":      strings.TrimSpace(mean),
		"faults further down": mean + "def g(:\n  (((\ndef h():\n return $\n",
		"training further on": mean + "import pandas\nx = pandas.read_csv('x')\nwhile True: f(x)\n",
		"spaces from the web": strings.ReplaceAll(mean, "    ", "\u00a0\u00a0"),
	} {
		if got := outcome(t, "a.py", code, meanRun); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for _, run := range []string{"\n    " + strings.ReplaceAll(meanRun, "\n", "\n    "), strings.ReplaceAll(meanRun, "\n", "\n\t")} {
		if got := outcome(t, "a.py", mean, run); got != want {
			t.Errorf("with the run code %q: got %s", run, got)
		}
	}
}

func TestSlipInNotebook(t *testing.T) {
	var s sample
	for _, s = range samples(t) {
		if strings.HasSuffix(s.File, ".ipynb") {
			break
		}
	}
	const line = `    "    grad = X1.T @ (p - y) / m\n",`
	text := string(read(t, s.File).Content)
	before, _, _ := strings.Cut(text, line)
	wantLine := 1 + strings.Count(before, "\n")
	file := homework.File{Name: s.File, Content: []byte(strings.Replace(text, line, strings.Replace(line, "p - y", "y - p", 1), 1))}
	report, err := homework.Check(t.Context(), file, homework.Settings{Run: s.Run})
	if err != nil || len(report.Slips) != 1 {
		t.Fatal(report, err)
	}
	if at := report.Slips[0].Position; at.Line != wantLine || at.Cell != 8 || at.String() != s.File+", cell 8, line 7" {
		t.Errorf("the slip is at %v, line %d of the file; want line %d", at, at.Line, wantLine)
	}
	if got := outcome(t, "a.ipynb", text[:500], s.Run); !strings.Contains(got, "not a whole notebook") {
		t.Error(got)
	}
}

// The command that is offered must work once its sizes are filled in.
func TestAdviceRuns(t *testing.T) {
	file := read(t, "layers.py")
	_, err := homework.Check(t.Context(), file, homework.Settings{})
	fault, _ := errors.AsType[*homework.Error](err)
	if fault == nil || !slices.Contains(fault.Functions, "dropout_backward(dout, cache)") {
		t.Fatalf("the functions are not listed: %#v", err)
	}
	run := strings.Join(fault.Template, "\n")
	for _, sizes := range []string{"4, 3", "3, 5", "5"} {
		run = strings.Replace(run, "…", sizes, 1)
	}
	if got := outcome(t, file.Name, string(file.Content), run); !strings.HasPrefix(got, "OK. dx, dw and db") {
		t.Error(got)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := homework.Check(ctx, homework.File{Name: "a.py", Content: []byte(mean)}, homework.Settings{Run: meanRun}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(mean + meanRun)
	f.Add("x = [np.random.randn(2), 1.]\nout = x[0] * x[1]\ndout = np.random.randn(2)\ndx = [dout[::-1] * x[1], (dout * x[0]).sum(0)]")
	f.Add("x = torch.randn(2, 2)\nloss = x.t().mm(x).sum()\ndx = torch.zeros_like(x)\nfor i in range(2):\n  if x[i, 0] > 0: dx[i, :-1] += -x[i, 1:] / len(x)")
	f.Fuzz(func(t *testing.T, code string) {
		if got := outcome(t, "a.py", code, ""); strings.Contains(got, "not yours") {
			t.Error(got)
		}
		_, _ = homework.Model(homework.File{Name: "a.py", Content: []byte(code)}, homework.Settings{})
	})
}

func ExampleCheck() {
	file := homework.File{Name: "ridge.py", Content: []byte(`
def ridge(w, X, y, reg):
    r = X @ w - y
    return r @ r + reg * w @ w, 2 * X.T @ r - 2 * reg * w
`)}
	run := "w = np.random.randn(3); loss, dw = ridge(w, np.random.randn(5, 3), np.random.randn(5), 0.1)"
	report, err := homework.Check(context.Background(), file, homework.Settings{Run: run})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Slips[0].Position)
	fmt.Println(report.Fix)
	// Output:
	// ridge.py, line 4
	// return r @ r + reg * w @ w, 2 * X.T @ r + 2 * reg * w
}
