package kernel

import (
	"math"
	"unsafe"
)

const (
	positionBits = 10 // low bits of a key that hold a position
	selectSlots  = 12 // keys that one pass over the values finds
)

// MaxSelect is the greatest number of values that [SmallestLanes] chooses from.
const MaxSelect = 1 << positionBits

// SmallestLanes finds the k smallest of values[:n] in each lane, and writes
// their keys to keys[:k] in ascending order. It needs k ≤ n ≤ [MaxSelect].
//
// A key is a value whose low bits are replaced by its [Position], so that a
// network of min and max instructions sorts both at once. Values closer than
// [KeyError] may therefore come in either order. NaN and infinite values are
// passed over, and a lane that runs out of values gets +Inf at position 0.
func SmallestLanes[T Float](keys, values []T, k, n int) {
	if k > n || n > MaxSelect {
		panic(badShape)
	}
	checkLanes(keys, k, 1)
	checkLanes(values, n, 1)
	var lowest [MaxLanes]T
	for l := range lowest {
		lowest[l] = T(math.Inf(-1))
	}
	floor := lowest[:]
	for ; k > selectSlots; k -= selectSlots {
		smallestLanes(keys, values, floor, selectSlots, n)
		floor, keys = keys[(selectSlots-1)*Lanes[T]():], keys[selectSlots*Lanes[T]():]
	}
	if k > 0 {
		smallestLanes(keys, values, floor, k, n)
	}
}

// Position returns the position that a key of [SmallestLanes] holds.
func Position[T Float](key T) int {
	if is32[T]() {
		return int(*(*uint32)(unsafe.Pointer(&key)) % MaxSelect)
	}
	return int(*(*uint64)(unsafe.Pointer(&key)) % MaxSelect)
}

// KeyError bounds the relative difference between a normal value and its key.
func KeyError[T Float]() float64 { return 2 * MaxSelect * Roundoff[T]() }

func key[T Float](value T, position int) T {
	if is32[T]() {
		bits := (*uint32)(unsafe.Pointer(&value))
		*bits = *bits&^(MaxSelect-1) | uint32(position)
	} else {
		bits := (*uint64)(unsafe.Pointer(&value))
		*bits = *bits&^(MaxSelect-1) | uint64(position)
	}
	return value
}

func smallestLanesGo[T Float](keys, values, floor []T, k, n int) {
	lanes := Lanes[T]()
	for l := range lanes {
		var slots [selectSlots]T
		best := slots[:k]
		for i := range best {
			best[i] = T(math.Inf(1))
		}
		for position := range n {
			next := key(values[position*lanes+l], position)
			if next < best[k-1] && next > floor[l] {
				i := k - 1
				for ; i > 0 && next < best[i-1]; i-- {
					best[i] = best[i-1]
				}
				best[i] = next
			}
		}
		for i, v := range best {
			keys[i*lanes+l] = v
		}
	}
}
