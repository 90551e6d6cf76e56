package main

import "fmt"

// A format words the ratio of our cost to the peer's, for the column Ratio.
type format func(cost float64) string

func asCost(cost float64) string  { return fmt.Sprintf("%.2f×", cost) }
func asSpeed(cost float64) string { return fmt.Sprintf("%.2f× as fast", 1/cost) }
