//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestDanglingLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	// From the linked folder, ".." leads to a/, and not back here.
	testkit.NoError(t, errors.Join(os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "short"), os.Symlink("../next", "a/b/link"), os.Symlink("target", "a/next")))
	testkit.NoError(t, Write(t.Context(), "short/link", writing("new", nil)))
	if text := testkit.Must(os.ReadFile("a/target")); string(text) != "new" || testkit.Must(os.Readlink("a/b/link")) != "../next" {
		t.Errorf("the target holds %q", text)
	}
	testkit.NoError(t, os.Symlink("loop", "loop"))
	if Check("loop") == nil {
		t.Error("a loop of links passed")
	}
}

func TestOwnerIsKept(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only the superuser can give a file away")
	}
	t.Chdir(t.TempDir())
	testkit.NoError(t, errors.Join(os.Chmod(".", 0o777), os.WriteFile("out", []byte("old and long"), 0o600), os.Chmod("out", 0o646), os.Chown("out", 1234, 5678)))
	for _, user := range []int{0, 4321} { // the second cannot give the new file away
		text := fmt.Sprint("by ", user)
		testkit.NoError(t, syscall.Seteuid(user))
		err := Write(t.Context(), "out", writing(text, nil))
		testkit.NoError(t, errors.Join(err, syscall.Seteuid(0)))
		info := testkit.Must(os.Stat("out"))
		if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 1234 || owner.Gid != 5678 || info.Mode() != 0o646 {
			t.Errorf("%s: owner %d:%d, mode %v", text, owner.Uid, owner.Gid, info.Mode())
		}
		if got := testkit.Must(os.ReadFile("out")); string(got) != text || len(testkit.Must(os.ReadDir("."))) != 1 {
			t.Errorf("%s: the file holds %q, or is not alone", text, got)
		}
	}
}
