package main

import "fmt"

// A plan holds the sizes of the experiments.
type plan struct {
	protocol
	rollPoints int
	maxRows    int // of any set of training or test rows
	mnistRows  int // for training, where all the schemes are compared

	anchors                                 int // wherever their number is not what varies
	neighbors, lambdas, nearest, sigmas     []float64
	negativeAnchors                         []int
	uspsAnchors, mnistAnchors, charsAnchors []int
	learntAnchors, learningIterations       int
}

// A protocol says how a test error is measured.
type protocol struct {
	firstSeed  uint64
	trials     int
	folds      int
	tuningRows int // the most that cross-validation sees
}

var fullPlan = plan{
	protocol:   protocol{trials: 3, folds: 3, tuningRows: 2000},
	rollPoints: 4096, maxRows: 60000, mnistRows: 4000,

	anchors:         100,
	neighbors:       []float64{1, 2, 5, 7, 35},
	lambdas:         []float64{0, 0.01, 0.05, 0.1, 0.6, 3},
	nearest:         []float64{1, 2, 5, 10, 20, 50, 100},
	sigmas:          []float64{0.2, 0.5, 1, 3},
	negativeAnchors: []int{20, 40, 80, 100, 140, 200},
	uspsAnchors:     []int{20, 40, 100},
	mnistAnchors:    []int{40, 100},
	charsAnchors:    []int{62},
	learntAnchors:   40, learningIterations: 5,
}

var quickPlan = plan{
	protocol:   protocol{trials: 2, folds: 2, tuningRows: 80},
	rollPoints: 300, maxRows: 200, mnistRows: 150,

	anchors:         20,
	neighbors:       []float64{1, 5},
	lambdas:         []float64{0, 0.1},
	nearest:         []float64{2, 10},
	sigmas:          []float64{0.5, 2},
	negativeAnchors: []int{10, 20},
	uspsAnchors:     []int{10, 20},
	mnistAnchors:    []int{20},
	charsAnchors:    []int{20},
	learntAnchors:   20, learningIterations: 2,
}

// seeds returns the seed of each trial.
func (p protocol) seeds() (seeds []uint64) {
	for i := range p.trials {
		seeds = append(seeds, p.firstSeed+uint64(i))
	}
	return seeds
}

// spread says what the cells of a table hold.
func (p protocol) spread() string {
	if p.trials == 1 {
		return fmt.Sprintf("There is one trial, with seed %d.", p.firstSeed)
	}
	return fmt.Sprintf("A cell is the mean ± the standard deviation of %d trials, with seeds %d to %d.",
		p.trials, p.firstSeed, p.firstSeed+uint64(p.trials)-1)
}
