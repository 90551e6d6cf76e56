package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
)

var errRequest = errors.New(`want a body like {"row": [1, 2.5]}, or like {"age": 31, "town": "Oslo"}`)

// A failure is the answer to a request that went wrong.
type failure struct {
	Error string `json:"error"`
}

type answer interface {
	prediction | estimate | code | failure
}

// endpoint serves a function of one row as JSON.
func endpoint[A answer](rows rowReader, compute func(row []float64, unseen []word) (A, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		row, unseen, err := rows.read(r.Body)
		if err != nil {
			fail(w, err)
			return
		}
		result, err := compute(row, unseen)
		if err != nil {
			fail(w, err)
			return
		}
		reply(w, http.StatusOK, result)
	}
}

// fail tells the client what it did wrong. Any other error goes only to the log.
func fail(w http.ResponseWriter, err error) {
	tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	badRow, isBadRow := errors.AsType[*lpc.RowError](err)
	switch {
	case isTooLarge:
		reply(w, http.StatusRequestEntityTooLarge, failure{fmt.Sprintf("the body is over %d bytes", tooLarge.Limit)})
	case isBadRow:
		reply(w, http.StatusBadRequest, failure{badRow.Error()})
	case errors.Is(err, errRequest), errors.Is(err, errCell):
		reply(w, http.StatusBadRequest, failure{err.Error()})
	case errors.Is(err, model.ErrNoClassifier), errors.Is(err, lpc.ErrSetting): // the model cannot do this at all
		reply(w, http.StatusNotFound, failure{err.Error()})
	default:
		log.Print(err)
		reply(w, http.StatusInternalServerError, failure{"internal error"})
	}
}

func reply[A answer](w http.ResponseWriter, status int, body A) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Print(err)
	}
}
