#include <string.h>
#include <cblas.h>

#include "lapack.h"

void sposv_(const char *uplo, const blasint *n, const blasint *nrhs, float *a, const blasint *lda,
	float *b, const blasint *ldb, blasint *info, size_t uplo_length);

static int refused(char uplo, blasint n, float *a, float *b) {
	blasint one = 1, info;
	sposv_(&uplo, &n, &one, a, &n, b, &n, &info, 1);
	return info != 0;
}

int solve_each(char uplo, int count, int n, const float *a, const float *b, float *x) {
	float factor[n * n];
	int failed = 0;
	memcpy(x, b, sizeof *x * count * n);
	for (int i = 0; i < count; i++, a += n * n, x += n) {
		memcpy(factor, a, sizeof factor);
		failed += refused(uplo, n, factor, x);
	}
	return failed;
}

int weigh_each(char uplo, int count, int s, int m, const int64_t *index, const float *sq_dist,
	const float *half_sq_dist, const float *edge, float *weight) {
	float a[s * s];
	int failed = 0;
	for (int row = 0; row < count; row++, index += s, sq_dist += s, weight += s) {
		// A constant added to every element changes no code, and keeps the matrix definite.
		float lift = sq_dist[s - 1], sum = 0;
		for (int i = 0; i < s; i++) {
			a[i * s + i] = sq_dist[i] + lift;
			for (int j = 0; j < i; j++) {
				int64_t pair = index[i] * m + index[j];
				float w = edge[pair];
				a[i * s + j] = a[j * s + i] = (sq_dist[i] + sq_dist[j]) / 2 - half_sq_dist[pair] - w + lift;
				a[i * s + i] += w;
				a[j * s + j] += w;
			}
			weight[i] = 1;
		}
		failed += refused(uplo, s, a, weight);
		for (int i = 0; i < s; i++)
			sum += weight[i];
		float scale = 1 / sum;
		for (int i = 0; i < s; i++)
			weight[i] *= scale;
	}
	return failed;
}
