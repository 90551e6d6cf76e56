// Loops of nothing but fused multiply-adds, one for each width and precision.

#include "peak.h"

#ifdef __x86_64__
#include <immintrin.h>

// The empty asm hides the values, so that the compiler neither merges the
// chains nor drops them.
#define PEAK(name, isa, vector, splat, fma)                                  \
	__attribute__((target(isa))) static void name(int steps) {               \
		vector sum[PEAK_CHAINS], x = splat(0.5), y = splat(0.25);            \
		__asm__ volatile("" : "+x"(x), "+x"(y));                             \
		_Pragma("GCC unroll 16") for (int c = 0; c < PEAK_CHAINS; c++)       \
			sum[c] = splat(c);                                               \
		for (int i = 0; i < steps; i++) {                                    \
			_Pragma("GCC unroll 16") for (int c = 0; c < PEAK_CHAINS; c++) { \
				vector next = fma(x, y, sum[c]);                             \
				__asm__ volatile("" : "+x"(next));                           \
				sum[c] = next;                                               \
			}                                                                \
		}                                                                    \
	}

PEAK(peak256x32, "avx2,fma", __m256, _mm256_set1_ps, _mm256_fmadd_ps)
PEAK(peak256x64, "avx2,fma", __m256d, _mm256_set1_pd, _mm256_fmadd_pd)
PEAK(peak512x32, "avx512f", __m512, _mm512_set1_ps, _mm512_fmadd_ps)
PEAK(peak512x64, "avx512f", __m512d, _mm512_set1_pd, _mm512_fmadd_pd)

void peak_loop(int vector_bits, int bits, int steps) {
	if (vector_bits == 512)
		(bits == 32 ? peak512x32 : peak512x64)(steps);
	else
		(bits == 32 ? peak256x32 : peak256x64)(steps);
}
#else
void peak_loop(int vector_bits, int bits, int steps) { __builtin_trap(); }
#endif
