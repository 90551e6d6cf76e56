package special

import (
	"math"
	"slices"

	"github.com/localcode/localcode/internal/simd"
)

const (
	// BlockSize is the number of points in a block.
	BlockSize = 64
	// SegmentWords is the number of words whose 8-bit products are summed in 16 bits.
	SegmentWords = 32

	// MaxInt8Point bounds the magnitude of a point's 8-bit elements.
	MaxInt8Point = 127
	// MaxInt8Query bounds a query's. Two products then fit in 16 bits, even with 128 added to the point's.
	MaxInt8Query = 64

	queryTerms = 3 // factor, bias and cutoff
)

// A BlockFormat lays out vectors of integers for [BlockFormat.Score], in 32-bit words that hold two
// elements of 16 bits or four of 8.
//
// A block has the first word of each of its points, then the second, and so on. Their offsets
// and their steps follow, as the bits of float32s. A query has its terms and then its words.
//
// Eight-bit vectors are cut into segments. A segment has two halves: the elements in the low 16 bits of its
// words, and those in the high. The dot product of two such halves must fit in 16 bits. Since x86
// multiplies unsigned bytes by signed ones, a point has 128 added to each element. To take that
// back, each segment of a query begins with one more word, which holds the negated sums of its halves.
type BlockFormat struct {
	Words    int // in a point, from 1 to MaxQuantized/2
	EightBit bool
}

// Len returns the number of elements in a vector.
func (f BlockFormat) Len() int {
	if f.EightBit {
		return 4 * f.Words
	}
	return 2 * f.Words
}

// BlockLen returns the number of words in a block.
func (f BlockFormat) BlockLen() int { return (f.Words + 2) * BlockSize }

// QueryLen returns the number of words in a query.
func (f BlockFormat) QueryLen() int {
	if f.EightBit {
		return queryTerms + f.Words + (f.Words+SegmentWords-1)/SegmentWords
	}
	return queryTerms + f.Words
}

// SetPoint makes the pairs from [Quantize] point i of a block.
func (f BlockFormat) SetPoint(block []int32, i int, pairs []int32, offset, step float32) {
	block[f.Words*BlockSize+i], block[(f.Words+1)*BlockSize+i] = floatWord(offset), floatWord(step)
	if !f.EightBit {
		for k, pair := range pairs[:f.Words] {
			block[k*BlockSize+i] = pair
		}
		return
	}
	for at, pairs := i, pairs[:2*f.Words]; len(pairs) >= 2; at, pairs = at+BlockSize, pairs[2:] {
		block[at] = packBytes(pairs[0], pairs[1]) ^ signBits
	}
}

// CopyPoint makes point j of the block src point i of dst.
func (f BlockFormat) CopyPoint(dst []int32, i int, src []int32, j int) {
	dst, src = dst[i:f.BlockLen()], src[j:f.BlockLen()]
	for at := 0; at < len(dst) && at < len(src); at += BlockSize {
		dst[at] = src[at]
	}
}

// Steps returns those of a block's points.
func (f BlockFormat) Steps(block []int32) []float32 {
	return simd.Reinterpret[float32](block[(f.Words+1)*BlockSize:][:BlockSize])
}

// SetQuery gives a query the pairs from [Quantize].
func (f BlockFormat) SetQuery(query, pairs []int32) {
	query = query[queryTerms:f.QueryLen()]
	if !f.EightBit {
		copy(query, pairs[:f.Words])
		return
	}
	for segment := range slices.Chunk(pairs[:2*f.Words], 2*SegmentWords) {
		var lowSum, highSum int32
		for k := range len(segment) / 2 {
			low, high := segment[2*k], segment[2*k+1]
			query[1+k] = packBytes(low, high)
			lowSum, highSum = lowSum+low+low>>16, highSum+high+high>>16 // modulo 2¹⁶
		}
		query[0], query = -lowSum&0xffff|-highSum<<16, query[1+len(segment)/2:]
	}
}

// SetTerms gives a query the terms that [BlockFormat.Score] describes.
func SetTerms(query []int32, factor, bias, cutoff float32) {
	query[0], query[1], query[2] = floatWord(factor), floatWord(bias), floatWord(cutoff)
}

// signBits are those of the four bytes of a word. Flipping them adds 128 to each.
const signBits = ^0x7f7f7f7f

// packBytes returns the low bytes of the four integers in two pairs.
func packBytes(low, high int32) int32 {
	return low&0xff | low>>8&0xff00 | high&0xff<<16 | high>>16<<24
}

func floatWord(x float32) int32 { return int32(math.Float32bits(x)) }
func wordFloat(w int32) float32 { return math.Float32frombits(uint32(w)) }

// Score rates the points of some blocks for one query, or those of one block for some queries. It takes
// their numbers among all the blocks and queries. For each visit, it sets a block of scores and a mask, whose
// bit i is set unless
//
//	score[i] = offset[i] + step[i]·(factor·Σₖ point[i][k]·query[k] + bias) > cutoff.
//
// The sum is exact if int32 can hold it, and the rest takes up to five roundings.
func (f BlockFormat) Score(masks []uint64, scores []float32, blocks, queries, whichBlocks, whichQueries []int32) {
	n := len(whichBlocks) * len(whichQueries)
	if f.Words < 1 || f.Words > MaxQuantized/2 || min(len(whichBlocks), len(whichQueries)) > 1 {
		panic(simd.BadShape)
	}
	if min(len(masks), len(scores)/BlockSize) < n {
		panic(simd.BadLength)
	}
	checkNumbers(whichBlocks, f.BlockLen(), len(blocks))
	checkNumbers(whichQueries, f.QueryLen(), len(queries))
	step, blockStep := n, min(len(whichBlocks)-1, 1)
	if n*f.Words > simd.ChunkGroups {
		step = 6 * (1 + simd.ChunkGroups/6/f.Words) // whole register tiles
	}
	for i := 0; i < n; i += step {
		masks, scores := masks[i:min(i+step, n)], scores[i*BlockSize:]
		block, query := whichBlocks[i*blockStep:], whichQueries[i-i*blockStep:]
		if f.EightBit {
			scoreInt8(masks, scores, blocks, queries, block, query, blockStep, f.Words, f.QueryLen())
		} else {
			scoreInt16(masks, scores, blocks, queries, block, query, blockStep, f.Words, f.QueryLen())
		}
	}
}

// checkNumbers panics unless a slice of a length has each of some items of a size.
func checkNumbers(numbers []int32, size, length int) {
	for _, i := range numbers {
		if (uint64(uint32(i))+1)*uint64(size) > uint64(length) {
			panic(simd.BadIndex)
		}
	}
}

// scoreInt16Go goes on to the next block if blockStep is 1, and to the next query if it is 0.
func scoreInt16Go(
	masks []uint64, scores []float32, blocks, queries, block, query []int32, blockStep, words, queryLen int,
) {
	for j := range masks {
		var sums [BlockSize]int32
		points, q := blocks[int(block[j*blockStep])*(words+2)*BlockSize:], queries[int(query[j-j*blockStep])*queryLen:]
		for k, pair := range q[queryTerms:][:words] {
			q0, q1 := Unpair(pair)
			for i, word := range (*[BlockSize]int32)(points[k*BlockSize:]) {
				p0, p1 := Unpair(word)
				sums[i] += p0*q0 + p1*q1
			}
		}
		masks[j] = scoreSums(scores[j*BlockSize:], &sums, points[words*BlockSize:], q)
	}
}

func scoreInt8Go(
	masks []uint64, scores []float32, blocks, queries, block, query []int32, blockStep, words, queryLen int,
) {
	for j := range masks {
		var sums [BlockSize]int32
		points, q := blocks[int(block[j*blockStep])*(words+2)*BlockSize:], queries[int(query[j-j*blockStep])*queryLen:]
		for k := range words {
			word := q[queryTerms+1+k+k/SegmentWords]
			q0, q1, q2, q3 := int32(int8(word)), int32(int8(word>>8)), int32(int8(word>>16)), word>>24
			for i, p := range (*[BlockSize]int32)(points[k*BlockSize:]) {
				p ^= signBits
				sums[i] += int32(int8(p))*q0 + int32(int8(p>>8))*q1 + int32(int8(p>>16))*q2 + p>>24*q3
			}
		}
		masks[j] = scoreSums(scores[j*BlockSize:], &sums, points[words*BlockSize:], q)
	}
}

// scoreSums turns the sums into scores, and returns their mask. The steps follow the offsets.
func scoreSums(scores []float32, sums *[BlockSize]int32, offsets, query []int32) (mask uint64) {
	factor, bias, cutoff := wordFloat(query[0]), wordFloat(query[1]), wordFloat(query[2])
	for i, sum := range sums {
		scores[i] = wordFloat(offsets[i]) + wordFloat(offsets[BlockSize+i])*(factor*float32(sum)+bias)
		if beyond := scores[i] > cutoff; !beyond {
			mask |= 1 << i
		}
	}
	return mask
}
