//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("LPC_TEST_MAIN") != "" {
		main()
	}
	m.Run()
}

// startEncoding starts the command after some shell commands, and returns once
// it has read many rows from a pipe that stays open.
func startEncoding(t *testing.T, shell string, stderr io.Writer) (*exec.Cmd, io.Closer) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", shell+` exec "$0" encode m.lpc - -o old.npy`, testkit.Must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), "LPC_TEST_MAIN=1"), stderr
	stdin := testkit.Must(cmd.StdinPipe())
	testkit.NoError(t, cmd.Start())
	testkit.Must(io.WriteString(stdin, strings.Repeat("1.0000000000000000,2.0000000000000000\n", 40000)))
	return cmd, stdin
}

func TestSignals(t *testing.T) {
	enter(t, "x.csv", sixAnchors, "old.npy", "old")
	succeed(t, "fit x.csv --nearest 2 -o m.lpc")
	before := snapshot()
	cmd, _ := startEncoding(t, "", nil)
	testkit.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != interrupted || !slices.Equal(snapshot(), before) {
		t.Errorf("terminated: %v, leaving %.40q", err, snapshot())
	}

	// Neither a hang-up under nohup nor a closed log stops the work.
	r, w, err := os.Pipe()
	testkit.NoError(t, err)
	defer w.Close()
	testkit.NoError(t, r.Close())
	cmd, stdin := startEncoding(t, `trap "" HUP;`, w)
	testkit.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	testkit.NoError(t, stdin.Close())
	testkit.NoError(t, cmd.Wait())
	if codes, _ := read(t, "old.npy", 6); codes.Rows != 40000 {
		t.Errorf("%d rows", codes.Rows)
	}
}
