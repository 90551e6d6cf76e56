package main

import (
	"net/http"
	"slices"
	"sync"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
)

// A service shares one model among all requests. A model is immutable, so it needs no lock.
type service struct {
	model  *model.Model[float64]
	labels []string
	codes  sync.Pool // of *lpc.Codes[float64], which hold scratch space and cannot be shared
}

func newHandler(m *model.Model[float64]) http.Handler {
	s := &service{model: m, labels: m.Labels()}
	mux := http.NewServeMux()
	if m.Regresses() {
		mux.Handle("POST /predict", endpoint(s.estimate))
	} else {
		mux.Handle("POST /predict", endpoint(s.predict))
	}
	mux.Handle("POST /encode", endpoint(s.encode))
	return http.MaxBytesHandler(mux, maxBody(m.Dim()))
}

// maxBody leaves room for one row of indented, full-length numbers.
func maxBody(dim int) int64 { return 1024 + 64*int64(dim) }

type prediction struct {
	Label         string             `json:"label"`
	Probabilities map[string]float64 `json:"probabilities"`
}

func (s *service) predict(row []float64) (prediction, error) {
	probabilities := make([]float64, len(s.labels))
	label, err := s.model.Probabilities(probabilities, row)
	if err != nil {
		return prediction{}, err
	}
	byLabel := make(map[string]float64, len(s.labels))
	for class, p := range probabilities {
		byLabel[s.labels[class]] = p
	}
	return prediction{Label: label, Probabilities: byLabel}, nil
}

type estimate struct {
	Value float64 `json:"value"`
}

func (s *service) estimate(row []float64) (estimate, error) {
	value, err := s.model.Value(row)
	return estimate{value}, err
}

type code struct {
	Anchors []int32   `json:"anchors,omitempty"` // none if there is a weight for every anchor
	Weights []float64 `json:"weights"`
}

func (s *service) encode(row []float64) (code, error) {
	codes, ok := s.codes.Get().(*lpc.Codes[float64])
	if !ok {
		codes = s.model.NewCodes(1)
	}
	defer s.codes.Put(codes)
	if err := s.model.Encode(codes, row); err != nil {
		return code{}, err
	}
	// Row returns views, which the next request will overwrite.
	anchors, weights := codes.Row(0)
	return code{Anchors: slices.Clone(anchors), Weights: slices.Clone(weights)}, nil
}
