#include <stdint.h>

// Both loops return the number of systems that LAPACK refused. They are in C
// so that a system pays nothing for cgo. uplo is 'L' or 'U'.

// solve_each solves count symmetric n×n systems, and leaves a and b unchanged.
int solve_each(char uplo, int count, int n, const float *a, const float *b, float *x);

// weigh_each finds the LPC-S weights of count rows from their s nearest among m
// anchors. The m×m tables hold half the anchors' squared distances, and 2λ
// times the graph's weights.
int weigh_each(char uplo, int count, int s, int m, const int64_t *index, const float *sq_dist,
	const float *half_sq_dist, const float *edge, float *weight);
