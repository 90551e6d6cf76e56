package lpc

import (
	"os"
	"strings"
	"testing"
)

func TestReadmeShowsTheExample(t *testing.T) {
	example, err := os.ReadFile("example_readme_test.go")
	if err != nil {
		t.Fatal(err)
	}
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	asProgram := strings.NewReplacer("package lpc_test", "package main", "func Example_encodeRows()", "func main()")
	program := asProgram.Replace(string(example))
	if !strings.Contains(string(readme), "```go\n"+program+"```") {
		t.Errorf("the README lacks this program:\n%s", program)
	}
}
