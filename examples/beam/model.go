package main

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model"
)

// The precision of the pipeline. Change it for a float64 model.
type float = float32

var floatBits = kernel.Bits[float]()

// models holds those that this process has loaded, by path. It is global
// because the DoFn instances on a worker share nothing else.
var models = struct {
	sync.Mutex
	byPath map[string]*model.Model[float]
}{byPath: map[string]*model.Model[float]{}}

// sharedModel loads a model once a process. Unlike sync.OnceValues it forgets a
// failure, so that the runner's retry can outlast a fault in storage.
func sharedModel(ctx context.Context, path string) (*model.Model[float], error) {
	models.Lock()
	defer models.Unlock()
	if m, ok := models.byPath[path]; ok {
		return m, nil
	}
	m, err := load(ctx, path)
	if err != nil {
		return nil, err
	}
	models.byPath[path] = m
	return m, nil
}

// load reads through Beam's file systems, so that a model may lie in a bucket.
func load(ctx context.Context, path string) (*model.Model[float], error) {
	fs, err := filesystem.New(ctx, path)
	if err != nil {
		return nil, err
	}
	defer fs.Close()
	file, err := filesystem.Read(ctx, fs, path)
	if err != nil {
		return nil, err
	}
	// Load would convert the model, and its codes would no longer be those of lpc encode.
	if bits, err := model.Precision(file); err == nil && bits != floatBits {
		return nil, fmt.Errorf("it is float%d, but the pipeline was built for float%d", bits, floatBits)
	}
	return model.LoadContext[float](ctx, bytes.NewReader(file))
}
