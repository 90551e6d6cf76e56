// Command kalman tracks thousands of simulated objects at once, each with a Kalman filter of its own.
// It runs the same filters one by one with gonum's mat, and fails unless the two agree.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"gonum.org/v1/gonum/floats"
)

// tolerance bounds the difference from mat in any state, covariance or log-likelihood, relative to its size or to 1.
const tolerance = 1e-9

func main() {
	count := flag.Int("filters", 4096, "the number of objects")
	steps := flag.Int("steps", 50, "the number of measurements of each")
	flag.Parse()
	if flag.NArg() != 0 || *count < 1 || *steps < 1 {
		fmt.Fprintln(os.Stderr, "usage: kalman [flags], with positive numbers")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(*count, *steps); err != nil {
		log.Fatal(err)
	}
}

func run(count, steps int) error {
	model := constantVelocity()
	world := newWorld(count)
	bank, loop := newBank(model, world.variance), newLoop(model, world.variance)
	missed, bankTime, loopTime := 0, time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for range steps {
		z := world.step()
		bankTime = min(bankTime, timed(func() { missed += bank.step(z) }))
		loopTime = min(loopTime, timed(func() { loop.step(z) }))
	}

	fmt.Printf("%d filters, %d steps, %d measurements missed\n", count, steps, missed)
	fmt.Printf("error in position: %.2f from the sensors, %.2f from the filters\n",
		math.Sqrt(floats.Sum(world.variance)/float64(count)), world.positionError(bank.x))
	fmt.Printf("log-likelihood of a measurement: %.3f\n", floats.Sum(bank.logLikelihood)/float64(count*steps-missed))
	fmt.Printf("time for a filter, in the fastest step: %v in a batch, %v with mat, %.1f times as long\n",
		bankTime/time.Duration(count), loopTime/time.Duration(count), loopTime.Seconds()/bankTime.Seconds())
	if !bank.agrees(loop.estimates) {
		return errors.New("the batch differs from mat")
	}
	fmt.Printf("states, covariances and log-likelihoods are within %g of mat's\n", tolerance)
	return nil
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}
