package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// goForARM64 runs the go command, and returns its output.
func goForARM64(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestWordsAreWhatTheirCommentsSay(t *testing.T) {
	for _, dir := range []string{"kernel", "internal/special"} {
		t.Run(dir, func(t *testing.T) { checkWords(t, filepath.Join("../..", dir, "neon_arm64.s")) })
	}
}

func checkWords(t *testing.T, source string) {
	object := filepath.Join(t.TempDir(), "neon.o")
	include := filepath.Join(strings.TrimSpace(goForARM64(t, "env", "GOROOT")), "pkg", "include")
	goForARM64(t, "tool", "asm", "-p", "kernel", "-I", include, "-o", object, source)
	disassembled := map[string]string{} // by line number
	for _, m := range regexp.MustCompile(`\.s:(\d+)\s.*// (.*\S)`).FindAllStringSubmatch(goForARM64(t, "tool", "objdump", "-gnu", object), -1) {
		disassembled[m[1]] = m[2]
	}

	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	words := 0
	for i, line := range strings.Split(string(text), "\n") {
		if word, comment, _ := strings.Cut(line, " // "); strings.Contains(word, "WORD") {
			words++
			if got := disassembled[strconv.Itoa(i+1)]; got != comment {
				t.Errorf("line %d: %s is %q, not %q", i+1, word, got, comment)
			}
		}
	}
	if words == 0 {
		t.Error("found no WORD")
	}
}
