package housing

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/internal/testdir"
)

// smallArchive returns an archive of two made-up rows, and its SHA-256.
func smallArchive(t *testing.T) (archive []byte, sum string) {
	t.Helper()
	var buf bytes.Buffer
	zipper := gzip.NewWriter(&buf)
	files := tar.NewWriter(zipper)
	err := files.AddFS(fstest.MapFS{member: {Data: []byte("-120,35,10,600,120,300,100,4.5,250000\n-121,36,20,80,10,30,20,3,50000\n")}})
	if err = errors.Join(err, files.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes(), fmt.Sprintf("%x", sha256.Sum256(buf.Bytes()))
}

// serve returns a source with an empty folder and a loopback server.
func serve(t *testing.T, handler http.HandlerFunc) Source {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Source{Dir: filepath.Join(t.TempDir(), "cache"), URL: server.URL, pause: time.Millisecond}
}

func send(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func wantFiles(t *testing.T, dir string, n int) {
	t.Helper()
	if files, _ := os.ReadDir(dir); len(files) != n {
		t.Errorf("the folder holds %v, want %d files", files, n)
	}
}

func TestUnpack(t *testing.T) {
	archive, _ := smallArchive(t)
	s, err := unpack(archive)
	if err != nil {
		t.Fatal(err)
	}
	wantX := []float64{4.5, 10, 6, 1.2, 300, 3, 35, -120, 3, 20, 4, 0.5, 30, 1.5, 36, -121}
	if !slices.Equal(s.X.Float64s(), wantX) || !slices.Equal(s.Y.Float64s(), []float64{2.5, 0.5}) {
		t.Errorf("got %v and %v", s.X.Float64s(), s.Y.Float64s())
	}
}

func TestDownloadsOnce(t *testing.T) {
	archive, sum := smallArchive(t)
	var requests atomic.Int32
	src := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		send(archive)(w, r)
	})
	dir := src.Dir
	t.Setenv("DESCENT_DATA", dir)
	var done, total int64
	src.Dir, src.Progress = "", func(d, t int64) { done, total = d, t }
	for range 2 {
		if got, err := src.archive(t.Context(), sum); err != nil || !bytes.Equal(got, archive) {
			t.Fatalf("got %d bytes, %v", len(got), err)
		}
	}
	if size := int64(len(archive)); requests.Load() != 1 || done != size || total != size {
		t.Errorf("%d requests, with progress %d of %d; want 1, with %d", requests.Load(), done, total, size)
	}
	wantFiles(t, dir, 1)
}

func TestTwoDownloadsAtOnce(t *testing.T) {
	archive, sum := smallArchive(t)
	var arrived, loads sync.WaitGroup
	arrived.Add(2)
	src := serve(t, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		send(archive)(w, r)
	})
	for range 2 {
		loads.Go(func() {
			if _, err := src.archive(t.Context(), sum); err != nil {
				t.Error(err)
			}
		})
	}
	loads.Wait()
	wantFiles(t, src.Dir, 1)
	if saved, _ := os.ReadFile(filepath.Join(src.Dir, archiveName)); !bytes.Equal(saved, archive) {
		t.Error("the saved archive is damaged")
	}
}

func TestUnwritableCache(t *testing.T) {
	archive, sum := smallArchive(t)
	src := serve(t, send(archive))
	// Unlike permissions, a dangling link stops root too.
	if err := os.Symlink(filepath.Join(t.TempDir(), "gone"), src.Dir); err != nil {
		t.Skip(err)
	}
	if got, err := src.archive(t.Context(), sum); err != nil || !bytes.Equal(got, archive) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestFailedDownloads(t *testing.T) {
	for cause, handler := range map[string]http.HandlerFunc{
		"404":     http.NotFound,
		"SHA-256": send([]byte("<html>Sign in</html>")),
		"EOF":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		src := serve(t, handler)
		_, err := Load(t.Context(), src)
		cure := fmt.Sprintf("save %s as %s", src.URL, filepath.Join(src.Dir, archiveName))
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), cure) {
			t.Errorf("got %v, want %q and %q", err, cause, cure)
		}
		wantFiles(t, src.Dir, 0)
	}
}

func TestInterruptedDownload(t *testing.T) {
	src := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "a start")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	src.Progress = func(_, _ int64) { cancel() }
	if _, err := Load(ctx, src); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	wantFiles(t, src.Dir, 0)
}

func TestDamagedArchive(t *testing.T) {
	src := serve(t, http.NotFound)
	src.Dir = t.TempDir()
	path := filepath.Join(src.Dir, archiveName)
	if err := os.WriteFile(path, []byte("half"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(t.Context(), src); err == nil || !strings.Contains(err.Error(), path+" is damaged") {
		t.Errorf("got %v", err)
	}
}

// The weights are those of scikit-learn's data, solved in exact arithmetic.
func TestRealData(t *testing.T) {
	src := serve(t, http.NotFound)
	src.Dir = testdir.Path(t, "housing")
	s, err := Load(t.Context(), src)
	if err != nil {
		t.Fatal(err)
	}
	const rows = 20640
	sc := datasets.NewScaler(s, true, true)
	var w mat.VecDense
	if err := w.SolveVec(mat.NewDense(rows, 9, sc.Design(s.X).Float64s()), mat.NewVecDense(rows, s.Y.Float64s())); err != nil {
		t.Fatal(err)
	}
	want := []float64{
		-36.94192020718439, 0.4366932931343244, 0.009435778033238073, -0.10732204139090425, 0.6450656935198127,
		-3.976389421212716e-06, -0.003786542654970906, -0.42131437752714374, -0.4345137546747771,
	}
	for j, got := range sc.Unscale(w.RawVector().Data) {
		if math.Abs(got/want[j]-1) > 1e-10 {
			t.Errorf("%s: got %v, want %v", sc.Names(s.Features())[j], got, want[j])
		}
	}
}

func TestRetries(t *testing.T) {
	archive, sum := smallArchive(t)
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	cutShort := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		send(archive[:10])(w, r)
	}
	for name, c := range map[string]struct {
		fault            http.HandlerFunc
		faults, requests int32
	}{
		"503":        {answer(503), 1, 2},
		"429":        {answer(429), 3, 4},
		"hung up":    {hangUp, 1, 2},
		"cut short":  {cutShort, 2, 3},
		"always 500": {answer(500), 9, 4},
		"404":        {answer(404), 1, 1},
	} {
		var requests atomic.Int32
		src := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) <= c.faults {
				c.fault(w, r)
			} else {
				send(archive)(w, r)
			}
		})
		_, err := src.archive(t.Context(), sum)
		if requests.Load() != c.requests || (err == nil) != (c.requests > c.faults) {
			t.Errorf("%s: %d requests and error %v, want %d requests", name, requests.Load(), err, c.requests)
		}
	}
}

func TestInterruptedPause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	src := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
		time.AfterFunc(20*time.Millisecond, cancel)
	})
	src.pause = time.Hour
	if _, err := Load(ctx, src); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}
