package model

import (
	"os"
	"strings"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func TestTrainingPageShowsTheExample(t *testing.T) {
	example := string(testkit.Must(os.ReadFile("example_docs_test.go")))
	program := strings.NewReplacer("package model_test", "package main", "func Example()", "func main()").Replace(example)
	if !strings.Contains(string(testkit.Must(os.ReadFile("../../docs/training.md"))), "```go\n"+program+"```") {
		t.Errorf("docs/training.md lacks this program:\n%s", program)
	}
}
