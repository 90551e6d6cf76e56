// Package atomicfile writes a file under a temporary name, and gives it its own name
// only when it is complete. On Unix that last step is atomic. Windows does not promise so.
package atomicfile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
)

// Write lets fill write a new file beside path, and then renames it to path.
// If fill fails or ctx has ended, it removes the new file and leaves path as it was.
//
// Write follows symbolic links, and a file that it replaces keeps its owner and mode.
// Where the user may write that file but not give it its owner, the finished file is
// copied into it, which is not atomic.
func Write(ctx context.Context, path string, fill func(*os.File) error) error {
	f, err := create(path)
	if err != nil {
		return err
	}
	// If ctx ends while fill is blocked, the program may exit without waiting.
	defer context.AfterFunc(ctx, func() { _ = os.Remove(f.Name()) })()
	defer f.discard()
	if err := fill(f.File); err != nil {
		return err
	}
	if err := cmp.Or(f.Sync(), ctx.Err()); err != nil {
		return err
	}
	if f.foreign {
		return f.copyBack()
	}
	if err := f.Close(); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), f.target); err != nil {
		return err
	}
	// The new name outlasts a crash only once its folder is synced. Not every system can do that.
	if folder, err := os.Open(folderOf(f.target) + "."); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close())
	}
	return nil
}

// Check returns the error with which [Write] would refuse path, so that a
// caller can find out before it does long work.
func Check(path string) error {
	f, err := create(path)
	if err == nil {
		f.discard()
	}
	return err
}

// A draft is the new file.
type draft struct {
	*os.File
	target  string // with no link at its end
	foreign bool   // the target has an owner that the draft cannot get
}

func create(path string) (*draft, error) {
	old, err := existing(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	d, mode := &draft{target: follow(path)}, fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // until it has the old file's group
	}
	d.File, err = os.OpenFile(folderOf(d.target)+".lpc-"+rand.Text(), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if old != nil {
		d.foreign = copyOwner(d.File, old) != nil
		if !d.foreign {
			_ = d.Chmod(old.Mode()) // not every file system has modes
		}
	}
	return d, nil
}

// existing describes the file at path, or returns nil if there is none. It is an
// error if that file, or one of that name, may not be written.
func existing(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch _, name := filepath.Split(follow(path)); {
	case name == "":
		return nil, errors.New("a file needs a name")
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Mode()&0o222 == 0: // which would not stop the superuser
		return nil, errors.New("it is read-only")
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, f.Close()
}

// follow returns where the symbolic links at path lead, even if no file is there.
func follow(path string) string {
	for range 255 { // os.Stat reports a loop
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			link = folderOf(path) + link
		}
		path = link
	}
	return path
}

// folderOf is not filepath.Dir, which would cancel a ".." against a linked folder.
func folderOf(path string) string {
	folder, _ := filepath.Split(path)
	return folder
}

func (d *draft) copyBack() error {
	target, err := os.OpenFile(d.target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.NewSectionReader(d, 0, math.MaxInt64))
	return errors.Join(err, target.Sync(), target.Close())
}

// discard is best effort: the draft has been renamed, or is of no more use.
func (d *draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}
