// Command server answers HTTP requests from one model that lives in its process.
//
//	POST /predict {"row": [0, 3.5, …]} → {"label": "7", "probabilities": {"0": 0.01, …}}
//	              or, from a model of regression, {"value": 21.4}
//	POST /encode  {"row": [0, 3.5, …]} → {"anchors": [30, 4, …], "weights": [0.36, 0.27, …]}
//
// For a model of a table, the body may be its cells by name: {"age": 31, "town": "Oslo", "fare": null}.
// The answer then lists any words that the model does not know: "unseen": [{"column": "town", "word": "Olso"}].
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/localcode/localcode/lpc/model"
)

func main() {
	path := flag.String("model", "model.lpc", "`file` from lpc train or lpc fit")
	addr := flag.String("addr", "localhost:8080", "`address` to listen on")
	flag.Parse()
	if err := run(*path, *addr); err != nil {
		log.Fatal(err)
	}
}

func run(path, addr string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	m, err := load(ctx, path)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	log.Printf("serving %s on http://%s", path, listener.Addr())
	return serve(ctx, listener, newHandler(m))
}

// load reads a model as float64, which loses nothing from a file of either precision.
func load(ctx context.Context, path string) (*model.Model[float64], error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := model.LoadContext[float64](ctx, f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// serve answers requests until ctx ends, and then lets those under way finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      15 * time.Second,
		IdleTimeout:       time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	return server.Shutdown(grace)
}
