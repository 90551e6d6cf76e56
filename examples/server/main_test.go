//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestProgram(t *testing.T) {
	t.Chdir(t.TempDir())
	server := func() *exec.Cmd { return testkit.Program(t, "-model", "octants.lpc", "-addr", "127.0.0.1:0") }
	if out := testkit.Output(t, server(), 1); !strings.Contains(out, "octants.lpc") {
		t.Errorf("without a model it says %q", out)
	}

	var file bytes.Buffer
	testkit.NoError(t, trained(t).Save(&file))
	testkit.NoError(t, os.WriteFile("octants.lpc", file.Bytes(), 0o600))
	cmd := server()
	log := bufio.NewReader(testkit.Must(cmd.StderrPipe()))
	testkit.NoError(t, cmd.Start())
	line := testkit.Must(log.ReadString('\n'))
	_, url, ok := strings.Cut(strings.TrimSpace(line), "serving octants.lpc on ")
	if !ok {
		t.Fatalf("it says %q", line)
	}
	if got := post[prediction](t, url+"/predict", `{"row": [1, 1, 1]}`, http.StatusOK); got.Label != "3" {
		t.Errorf("got %+v, want the label 3", got)
	}

	testkit.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	rest := testkit.Must(io.ReadAll(log))
	if err := cmd.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v\n%s", err, rest)
	}
}
