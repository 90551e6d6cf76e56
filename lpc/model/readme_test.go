package model

import (
	"os"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestReadmeShowsTheExample(t *testing.T) {
	example := string(testkit.Must(os.ReadFile("example_readme_test.go")))
	program := strings.NewReplacer("package model_test", "package main", "func Example()", "func main()").Replace(example)
	if !strings.Contains(string(testkit.Must(os.ReadFile("../../README.md"))), "```go\n"+program+"```") {
		t.Errorf("the README lacks this program:\n%s", program)
	}
}
