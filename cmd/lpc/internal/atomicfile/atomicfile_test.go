package atomicfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/localcode/localcode/testkit"
)

func writing(text string, then error) func(*os.File) error {
	return func(f *os.File) error {
		_, err := f.WriteString(text)
		return errors.Join(err, then)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	testkit.NoError(t, Write(t.Context(), path, writing("old", nil)))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, err := range map[string]error{
		"failure":      Write(t.Context(), path, writing("new", errors.New("failed"))),
		"cancellation": Write(cancelled, path, writing("new", nil)),
		"directory":    Check(dir),
		"no directory": Check(filepath.Join(dir, "missing", "out")),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	testkit.NoError(t, Check(path))
	if entries, text := testkit.Must(os.ReadDir(dir)), testkit.Must(os.ReadFile(path)); len(entries) != 1 || string(text) != "old" {
		t.Errorf("left %v, and %q", entries, text)
	}
}

func TestReplacementKeepsModeAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	path, link := filepath.Join(t.TempDir(), "private"), filepath.Join(t.TempDir(), "link")
	testkit.NoError(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link)))
	testkit.NoError(t, Write(t.Context(), link, writing("new", nil)))
	if mode, text := testkit.Must(os.Stat(path)).Mode(), testkit.Must(os.ReadFile(path)); mode != 0o600 || string(text) != "new" {
		t.Errorf("mode %v, text %q", mode, text)
	}
}

func TestCancellationCleansUpWhileFillIsBlocked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot remove an open file")
	}
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := Write(ctx, filepath.Join(dir, "out"), func(*os.File) error {
			cancel()
			synctest.Wait()
			if entries := testkit.Must(os.ReadDir(dir)); len(entries) != 0 {
				t.Errorf("left %v", entries)
			}
			return nil
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
