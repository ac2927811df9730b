//go:build unix

package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/descent/descent/graph/basic/atomicfile"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantFile(t *testing.T, path, text string, mode fs.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	info, statErr := os.Lstat(path)
	must(t, err, statErr)
	if string(got) != text || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, got, info.Mode(), text, mode)
	}
}

func TestPermissionsAreTheUsers(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, atomicfile.Write("file", []byte("new")))
	wantFile(t, "file", "new", 0o640)
	for _, mode := range []fs.FileMode{0o600, 0o666} {
		must(t, os.Chmod("file", mode), atomicfile.Write("file", []byte("again")))
		wantFile(t, "file", "again", mode)
	}
}

func TestPartsAreJoined(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600), atomicfile.Write("file", []byte("one "), nil, []byte("two")))
	wantFile(t, "file", "one two", 0o600)
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o022))
	absolute, err := filepath.Abs("deep/absolute")
	must(t, err, os.MkdirAll("deep/er", 0o777), os.Symlink("deep/er", "short"),
		os.Symlink("../dangling", "deep/er/up"), os.Symlink("short/up", "chain"), os.Symlink(absolute, "far"))
	for _, c := range []struct{ path, target string }{
		{"chain", "deep/dangling"}, {"short/up", "deep/dangling"}, {"far", "deep/absolute"}, {"short/../beside", "deep/beside"},
	} {
		must(t, atomicfile.Check(c.path), atomicfile.Write(c.path, []byte(c.path)))
		wantFile(t, c.target, c.path, 0o644)
	}
}

func TestAReaderOfTheOldFileKeepsIt(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600), os.Link("file", "held"), atomicfile.Write("file", []byte("new")))
	wantFile(t, "held", "old", 0o600)
	wantFile(t, "file", "new", 0o600)
}

func TestTheTemporaryFolderIsNotUsed(t *testing.T) {
	dir, temporary, longAgo := t.TempDir(), t.TempDir(), time.Unix(1e9, 0)
	t.Setenv("TMPDIR", temporary)
	must(t, os.Chtimes(temporary, longAgo, longAgo), atomicfile.Write(filepath.Join(dir, "file"), nil))
	info, err := os.Stat(temporary)
	entries, listErr := os.ReadDir(dir)
	must(t, err, listErr)
	if !info.ModTime().Equal(longAgo) || len(entries) != 1 {
		t.Errorf("the temporary folder was changed at %v, and the target's holds %v", info.ModTime(), entries)
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("locked", []byte("old"), 0o400), os.Symlink("locked", "link"), os.Symlink("loop", "loop"),
		os.Symlink("absent/file", "astray"), os.Mkdir("folder", 0o777))
	for path, want := range map[string]string{
		"locked": "read-only", "link": "read-only", "loop": "circle", "folder": "not an ordinary file",
		"absent/file": "folder absent: no such", "astray": "absent: no such",
	} {
		for _, err := range []error{atomicfile.Check(path), atomicfile.Write(path, []byte("new"))} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: error %v, want %q", path, err, want)
			}
		}
	}
	wantFile(t, "locked", "old", 0o400)
}

func TestAnyNameThatAPlainWriteTakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{strings.Repeat("n", 245), strings.Repeat("n", 255), "caf\xe9"} {
		if os.WriteFile(name, nil, 0o600) != nil {
			continue // some file systems take only UTF-8
		}
		must(t, atomicfile.Check(name), atomicfile.Write(name, []byte("new")))
		wantFile(t, name, "new", 0o600)
	}
	if atomicfile.Check(strings.Repeat("n", 256)) == nil {
		t.Error("a name that is too long passed the check")
	}
}

func TestOwnerAndGroupAreKept(t *testing.T) {
	const user, group = 1234, 5678
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	if err := os.Chown("file", user, group); err != nil {
		t.Skip("only root can make another user's file")
	}
	must(t, atomicfile.Write("file", []byte("new")))
	wantFile(t, "file", "new", 0o600)
	info, err := os.Stat("file")
	must(t, err)
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != user || owner.Gid != group {
		t.Errorf("the file belongs to %d:%d, want %d:%d", owner.Uid, owner.Gid, user, group)
	}
}
