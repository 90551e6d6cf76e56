// Command beam encodes rows with Apache Beam, for data beyond one machine.
//
// It reads CSV lines of an ID and then the features. Beam keeps no order, so each
// line that it writes has the ID and then the code, as "anchor:weight" pairs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
)

func main() {
	modelPath := flag.String("model", "model.lpc", "`file` from lpc fit or lpc train, which every worker can read")
	input := flag.String("input", "rows.csv", "`glob` of CSV files without a header")
	output := flag.String("output", "codes.svm", "`file` to write")
	runner := flag.String("runner", "prism", "`name` of the Beam runner")
	flag.Parse()
	beam.Init() // on a remote worker, this never returns

	p, s := beam.NewPipelineWithRoot()
	encodeFiles(s, *modelPath, *input, *output)
	if _, err := beam.Run(context.Background(), *runner, p); err != nil {
		fmt.Fprintln(os.Stderr, err) // Beam would turn log.Fatal into one line of INFO
		os.Exit(1)
	}
}

func encodeFiles(s beam.Scope, modelPath, input, output string) {
	// Alone, textio.Read takes a mistyped name for an empty input.
	fileio.MatchFiles(s, input, fileio.MatchEmptyDisallow())
	lines := textio.Read(s, input)
	codes := beam.ParDo(s, &encodeFn{ModelPath: modelPath}, lines)
	textio.Write(s, output, codes)
}
