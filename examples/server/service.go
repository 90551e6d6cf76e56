package main

import (
	"net/http"
	"slices"
	"sync"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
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
	mux, rows := http.NewServeMux(), rowReader{m, m.Schema()}
	if m.Regresses() {
		mux.Handle("POST /predict", endpoint(rows, s.estimate))
	} else {
		mux.Handle("POST /predict", endpoint(rows, s.predict))
	}
	mux.Handle("POST /encode", endpoint(rows, s.encode))
	return http.MaxBytesHandler(mux, maxBody(rows.schema))
}

// maxBody leaves room for one row of indented, full-length numbers, and for its names and
// words even if they are escaped.
func maxBody(s column.Schema) int64 {
	size := 1024 + 64*int64(s.Dim)
	for j := range s.Dim {
		if s.Names != nil {
			size += 6 * int64(len(s.Names[j]))
		}
		if kind := s.Kind(j); kind == column.Category || kind == column.LeftOut {
			size += 6 * column.MaxWordSize
		}
	}
	return size
}

type prediction struct {
	Label         string             `json:"label"`
	Probabilities map[string]float64 `json:"probabilities"`
	Unseen        []word             `json:"unseen,omitempty"`
}

func (s *service) predict(row []float64, unseen []word) (prediction, error) {
	probabilities := make([]float64, len(s.labels))
	label, err := s.model.Probabilities(probabilities, row)
	if err != nil {
		return prediction{}, err
	}
	byLabel := make(map[string]float64, len(s.labels))
	for class, p := range probabilities {
		byLabel[s.labels[class]] = p
	}
	return prediction{Label: label, Probabilities: byLabel, Unseen: unseen}, nil
}

type estimate struct {
	Value  float64 `json:"value"`
	Unseen []word  `json:"unseen,omitempty"`
}

func (s *service) estimate(row []float64, unseen []word) (estimate, error) {
	value, err := s.model.Value(row)
	return estimate{value, unseen}, err
}

type code struct {
	Anchors []int32   `json:"anchors,omitempty"` // none if there is a weight for every anchor
	Weights []float64 `json:"weights"`
	Unseen  []word    `json:"unseen,omitempty"`
}

func (s *service) encode(row []float64, unseen []word) (code, error) {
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
	return code{Anchors: slices.Clone(anchors), Weights: slices.Clone(weights), Unseen: unseen}, nil
}
