package special

import (
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/kernel"
)

func TestLesserPaths(t *testing.T) { kerneltest.RunLesserPaths(t, string(kernel.Active())) }

func TestAssemblyNeedsOnlyAVX2(t *testing.T) { kerneltest.CheckNeedsOnlyAVX2(t) }

func TestOnlyVNNIKernelsNeedIt(t *testing.T) { kerneltest.CheckNeedsNoVNNI(t) }
