package formula_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

var update = flag.Bool("update", false, "rewrite the explanations in "+textbookPath)

const textbookPath = "testdata/textbook.txtar"

func textbook(t *testing.T) (*txtar.Archive, []graph.Model) {
	t.Helper()
	archive, err := txtar.ParseFile(textbookPath)
	if err != nil {
		t.Fatal(err)
	}
	var models []graph.Model
	for _, file := range archive.Files {
		parts := strings.SplitN(file.Name, "|", 3)
		models = append(models, declaredModel(t, parts[2], strings.Fields(parts[0]), strings.Fields(parts[1])))
	}
	return archive, models
}

func TestTextbook(t *testing.T) {
	archive, models := textbook(t)
	for i, m := range models {
		t.Run(archive.Files[i].Name, func(t *testing.T) {
			checkPasting(t, m, 1)
			g, e := build(t, m, dataFor(m, 11, 7, 5)), explainFully(t, m)
			if len(e.Directions) > 1 { // these products are long, and in no textbook
				e = explain(t, g)
			}
			if *update {
				archive.Files[i].Data = []byte(e.Text)
			}
			if diff := cmp.Diff(string(archive.Files[i].Data), e.Text); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if drawing, err := formula.DOT(g); err != nil || !strings.Contains(drawing, "∂loss/∂"+g.Params[0].Name()) {
				t.Errorf("the drawing lacks a gradient: %v\n%s", err, drawing)
			}
		})
	}
	if *update {
		if err := os.WriteFile(textbookPath, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLaTeX(t *testing.T) {
	for _, c := range []struct{ loss, params, want string }{
		{"mean((X @ w - y)**2)", "w:d", `\nabla^2 \mathcal{L} &= \frac{2}{N}\,X^{\top} X`},
		{"mean((X @ w - y)**2)", "w:d", `\mathcal{L} &= \frac{1}{N} \lVert X w - y\rVert^{2}`},
		{"h = sigmoid(X @ w); -sum(log(h))", "w:d", `X^{\top} \operatorname{diag}(h \odot (1 - h)) X`},
		{"x[0]**2 * x[1]", "x:2", `\begin{bmatrix} 2\,x_{1} & 2\,x_{0} \\ 2\,x_{0} & 0 \end{bmatrix}`},
		{"sum(tanh(X @ W1 + b1))", "W1:d,3 b1:3", `\tanh(X W_{1} + \mathbf{1}\,b_{1}^{\top})`},
		{"sum(log10(x) + log_sigmoid(x))", "x:2", `\log_{10}(x) + \operatorname{log\_sigmoid}(x)`},
		{"sum(A**3) * 1e-7", "A:2,2", `3 \cdot 10^{-7}\,A^{\odot 2}`},
		{"sin(theta * λ * rate_2_b)", "theta λ rate_2_b", `\sin({\theta}\,{\lambda}\,\text{rate\_2\_b})`},
	} {
		if got := explainFully(t, declaredModel(t, c.loss, strings.Fields(c.params), nil)).LaTeX; !strings.Contains(got, c.want) {
			t.Errorf("%s lacks %s:\n%s", c.loss, c.want, got)
		}
	}
}

func TestLaTeXCompiles(t *testing.T) {
	const name = `\undefined{ $&#%^_~ βé`
	odd := graph.Model{Build: func(s *graph.Scope) (_, _ *G.Node) {
		w := s.Param(name, 2)
		return w, G.Must(G.Sum(G.Must(G.Cube(w))))
	}}
	const text = `\text{\textbackslash{}undefined\{ \$\&\#\%\textasciicircum{}\_\textasciitilde{} ${\beta}$é}`
	if got := explainFully(t, odd).LaTeX; !strings.Contains(got, text) {
		t.Errorf("the name is not kept as text:\n%s", got)
	}
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("LaTeX is not installed")
	}
	_, models := textbook(t)
	for seed := range uint64(*losses / 5) {
		models = append(models, randomModel(t, seed))
	}
	var document strings.Builder
	document.WriteString(`\documentclass{article}\usepackage{amsmath}\allowdisplaybreaks\begin{document}` + "\n")
	for _, m := range append(models, odd) {
		document.WriteString(explainFully(t, m).LaTeX)
	}
	document.WriteString(`\end{document}`)
	latex := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-draftmode", "all.tex")
	latex.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(latex.Dir, "all.tex"), []byte(document.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if log, err := latex.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, log[max(0, len(log)-2000):])
	}
}
