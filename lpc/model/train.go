package model

import (
	"context"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/train"
	"github.com/localcode/localcode/lpc/model/spec"
)

// Train makes a model that predicts the labels, or else the targets. It trains candidates for the
// settings that are not pinned, and weighs and calibrates the best few on rows that it holds
// out. Then it trains those on all the rows. If ctx ends first, it returns ctx's error.
func Train[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], Report, error) {
	probes := probesOf(data.Rows) // before training overwrites them
	parts, report, err := train.Predictor(ctx, data, opt)
	if err != nil {
		return nil, Report{}, err
	}
	return newModel(parts, probes), report, nil
}

// Fit makes a model that encodes rows like the given ones. If ctx ends first, it returns ctx's error.
func Fit[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], error) {
	probes := probesOf(data.Rows)
	parts, err := train.Encoder(ctx, data, opt)
	if err != nil {
		return nil, err
	}
	return newModel(parts, probes), nil
}

// Data is what a model is made from: rows, and any labels or targets. See [spec.Data] for its fields.
type Data[T kernel.Float] = spec.Data[T]

// Options control [Fit] and [Train]. The zero value gives the defaults. See [spec.Options] for its fields.
type Options = spec.Options

// Settings say what model to make. [Train] chooses those that are not set. See [spec.Settings] for its fields.
type Settings = spec.Settings

// A Report tells what [Train] chose, and how that did on rows held out. See [spec.Report] for its fields.
type Report = spec.Report

// A ClassReport is the part of a [Report] about one class. See [spec.ClassReport] for its fields.
type ClassReport = spec.ClassReport

// A Member is one of the models whose weighted scores a [Model] adds up. See [spec.Member] for its fields.
type Member = spec.Member

// A HoldOut is a way of holding out rows.
type HoldOut = spec.HoldOut

// Preprocessing names what a model does to a row before it encodes it.
type Preprocessing = spec.Preprocessing

// A Metric names a map that is learnt with the anchors.
type Metric = spec.Metric

// A Solver names a way of training the classifier.
type Solver = spec.Solver

// The values of [Preprocessing], [Metric], [Solver] and [HoldOut], and the Nearest that asks for all the anchors.
// Package [spec] says what each means.
const (
	None        = spec.None
	Center      = spec.Center
	Standardize = spec.Standardize
	Robust      = spec.Robust
	Whiten      = spec.Whiten
	L2          = spec.L2
	CenterL2    = spec.CenterL2

	NoMetric     = spec.NoMetric
	LinearMetric = spec.LinearMetric
	Curves       = spec.Curves

	Dual    = spec.Dual
	Pegasos = spec.Pegasos
	Softmax = spec.Softmax

	RandomRows     = spec.RandomRows
	WholeGroups    = spec.WholeGroups
	ValidationRows = spec.ValidationRows

	AllAnchors = spec.AllAnchors
)

// Paper returns the recipe of Pang et al. It leaves only the cost to be chosen.
func Paper() Settings { return Settings{}.OrPaper() }
