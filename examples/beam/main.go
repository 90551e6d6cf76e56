// Command beam encodes rows with Apache Beam, for data beyond one machine.
//
// It reads the files that lpc reads. Beam keeps no order, so each line that it
// writes has the row's ID and then the code, as "anchor:weight" pairs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
)

func main() {
	// Beam defines flags of its own in the same set, -id among them.
	modelPath := flag.String("model", "model.lpc", "`file` from lpc fit or lpc train, which every worker can read")
	input := flag.String("input", "rows.csv", "`glob` of data files")
	idColumn := flag.String("id-column", "first", "`column` of IDs, as for lpc's --label-column")
	output := flag.String("output", "codes.svm", "`file` to write")
	runner := flag.String("runner", "prism", "`name` of the Beam runner")
	flag.Parse()
	beam.Init() // on a remote worker, this never returns

	p, s := beam.NewPipelineWithRoot()
	encodeFiles(s, *modelPath, *input, *idColumn, *output)
	if _, err := beam.Run(context.Background(), *runner, p); err != nil {
		fmt.Fprintln(os.Stderr, err) // Beam would turn log.Fatal into one line of INFO
		os.Exit(1)
	}
}

func encodeFiles(s beam.Scope, modelPath, input, idColumn, output string) {
	files := fileio.MatchFiles(s, input, fileio.MatchEmptyDisallow())
	rows := beam.ParDo(s, &readFn{ModelPath: modelPath, IDColumn: idColumn}, beam.Reshuffle(s, files))
	codes := beam.ParDo(s, &encodeFn{ModelPath: modelPath}, beam.Reshuffle(s, rows))
	beam.ParDo0(s, &writeFn{Path: output}, beam.Impulse(s), beam.SideInput{Input: codes})
}
