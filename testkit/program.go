package testkit

import (
	"os"
	"os/exec"
	"testing"
)

const programVariable = "LOCALCODE_TEST_PROGRAM"

// Main is the TestMain of a program. It runs the tests, or main in a process from [Program].
func Main(m *testing.M, main func()) {
	if os.Getenv(programVariable) != "" {
		main()
		return
	}
	m.Run()
}

// Program returns a command in which the test binary stands in for the program. See [Main].
func Program(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), Must(os.Executable()), args...)
	cmd.Env = append(os.Environ(), programVariable+"=1")
	return cmd
}

// Output runs a command, and returns all that it prints. It stops the test unless it exits with the status.
func Output(t *testing.T, cmd *exec.Cmd, status int) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%v: got %v, want exit status %d\n%s", cmd.Args[1:], err, status, out)
	}
	return string(out)
}
