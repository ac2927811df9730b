package housing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/descent/descent/graph/basic/atomicfile"
)

const (
	archiveName   = "cal_housing.tgz"
	archiveURL    = "https://ndownloader.figshare.com/files/5976036"
	archiveSHA256 = "aaa5c9a6afe2225cc2aed2723682ae403280c4a3695a2ddda4ffb5d8215ea681"
)

// A Source says where the archive is kept and where it comes from.
type Source struct {
	// Dir is the folder that holds cal_housing.tgz. The default is the folder
	// named by DESCENT_DATA or, without that, "descent" in the user's cache.
	Dir string
	// URL is where to download the archive. The default is scikit-learn's copy.
	URL string
	// Progress, if set, is told the bytes downloaded so far.
	// The total is -1 if the server does not give it.
	Progress func(done, total int64)

	pause time.Duration // between attempts to download; the default is a second
}

// Path returns where the archive is kept, whether or not it is there yet.
func (s Source) Path() (string, error) {
	dir := cmp.Or(s.Dir, os.Getenv("DESCENT_DATA"))
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder to keep the housing data in (%w): set DESCENT_DATA to one", err)
		}
		dir = filepath.Join(cache, "descent")
	}
	return filepath.Join(dir, archiveName), nil
}

// archive returns the bytes of the archive whose SHA-256 is sum.
func (s Source) archive(ctx context.Context, sum string) ([]byte, error) {
	s.URL = cmp.Or(s.URL, archiveURL)
	path, err := s.Path()
	if err != nil {
		return nil, err
	}
	intact := func(data []byte) bool { return fmt.Sprintf("%x", sha256.Sum256(data)) == sum }

	switch data, err := os.ReadFile(path); {
	case err == nil && intact(data):
		return data, nil
	case err == nil:
		return nil, fmt.Errorf("%s is damaged (wrong SHA-256): delete it, or replace it with %s", path, s.URL)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot read the housing data (%w): set DESCENT_DATA to another folder", err)
	}

	data, err := s.download(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil && !intact(data):
		err = errors.New("the server sent a file with the wrong SHA-256")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot download the housing data (%w): save %s as %s", err, s.URL, path)
	}
	// The write is atomic, so two downloads at once do no harm. If it fails, as
	// in a read-only cache, the only cost is another download next time.
	if os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		_ = atomicfile.Write(path, data)
	}
	return data, nil
}
