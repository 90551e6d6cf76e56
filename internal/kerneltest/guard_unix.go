//go:build linux || darwin

package kerneltest

import (
	"flag"
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/localcode/localcode/internal/fp"
)

// A masked load touches only the elements that it picks, but qemu 7.2 reads them all.
var readableGuards = flag.Bool("readable-guards", false, "let guard pages fault on writes alone")

// guarded returns at least n elements that begin and end at pages which fault
// when touched.
func guarded[T fp.Float](t *testing.T, n int) []T {
	page, size := os.Getpagesize(), int(unsafe.Sizeof(T(0)))
	bytes := (n*size/page + 1) * page
	guard := syscall.PROT_NONE
	if *readableGuards {
		guard = syscall.PROT_READ
	}
	mem, err := syscall.Mmap(-1, 0, bytes+2*page, guard, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(mem); err != nil {
			t.Error(err)
		}
	})
	if err := syscall.Mprotect(mem[page:page+bytes], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&mem[page])), bytes/size)
}
