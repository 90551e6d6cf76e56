package main

import (
	"strconv"
	"testing"

	"github.com/localcode/localcode/lpc/llsvm"
)

func TestConfusionOfTheMostClasses(t *testing.T) {
	var labels []string
	for class := range llsvm.MaxClasses {
		labels = append(labels, strconv.Itoa(class))
	}
	counter := newConfusionCounter(labels)
	counter.add(1, 1, 1)
	counter.add(2, 3, 1)
	if e := counter.evaluation(); e.Error != 0.5 || len(e.Classes) != len(labels) || e.Confusion != nil {
		t.Errorf("error %v in %d classes, with %d rows of confusion", e.Error, len(e.Classes), len(e.Confusion))
	}
}
