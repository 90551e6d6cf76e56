// Package atomicfile writes a file completely or not at all, on Windows too.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write lets fill write a new file beside path, and then renames it to path.
// If fill fails or ctx has ended, it removes the new file and leaves path as
// it was. A file that it replaces keeps its permissions and symbolic links.
func Write(ctx context.Context, path string, fill func(*os.File) error) (err error) {
	f, target, err := create(path)
	if err != nil {
		return err
	}
	// If ctx ends while fill is blocked, the program may exit without waiting.
	defer context.AfterFunc(ctx, func() { _ = os.Remove(f.Name()) })()
	defer func() {
		if err != nil {
			discard(f)
		}
	}()
	if err := fill(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(f.Name(), target)
}

// Check returns the error with which [Write] would refuse path, so that a
// caller can find out before it does long work.
func Check(path string) error {
	f, _, err := create(path)
	if err == nil {
		discard(f)
	}
	return err
}

func create(path string) (f *os.File, target string, err error) {
	target, mode := path, fs.FileMode(0o666)
	old, err := os.Stat(path)
	replaces := err == nil
	if replaces {
		if !old.Mode().IsRegular() {
			return nil, "", fmt.Errorf("cannot write %s: it is not a regular file", path)
		}
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
		mode = old.Mode().Perm()
	}
	f, err = os.OpenFile(filepath.Join(filepath.Dir(target), ".lpc-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, "", fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if replaces {
		_ = f.Chmod(mode) // undoes the umask, where the file system has modes
	}
	return f, target, nil
}

// discard is best effort: its caller already has an error to report, or none to care about.
func discard(f *os.File) {
	_ = f.Close()
	_ = os.Remove(f.Name())
}
