#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#include "blasfeo.h"

// A handle has room for BLASFEO's description of a matrix or a vector, whose fields are its own affair.
typedef struct { void *opaque[16]; } handle;

// The routines of one precision.
typedef struct {
	size_t (*matrix_size)(int m, int n);
	size_t (*vector_size)(int m);
	void (*create_matrix)(int m, int n, handle *a, void *memory);
	void (*create_vector)(int m, handle *x, void *memory);
	void (*pack)(int m, int n, const void *a, int lda, handle *b, int bi, int bj);
	void (*unpack)(int m, int n, handle *a, int ai, int aj, void *b, int ldb);
	void (*pack_vector)(int m, const void *x, int incx, handle *y, int yi);
	void (*unpack_vector)(int m, handle *x, int xi, void *y, int incy);
	void (*potrf)(int m, handle *c, int ci, int cj, handle *d, int di, int dj);
	void (*forward)(int m, handle *a, int ai, int aj, handle *x, int xi, handle *z, int zi);
	void (*backward)(int m, handle *a, int ai, int aj, handle *x, int xi, handle *z, int zi);
} routines;

static routines precisions[2];
static void *library;
static const char *failure;

static void *find(const char *pattern, char letter) {
	char name[64];
	snprintf(name, sizeof name, pattern, letter);
	void *routine = dlsym(library, name);
	if (!routine)
		failure = "the library lacks a routine of BLASFEO's";
	return routine;
}

const char *open_blasfeo(const char *path, char *features) {
	if (!(library = dlopen(path, RTLD_LAZY | RTLD_LOCAL)))
		return dlerror();
	for (int i = 0; i < 2; i++) {
		char p = "sd"[i];
		precisions[i] = (routines){
			find("blasfeo_memsize_%cmat", p), find("blasfeo_memsize_%cvec", p),
			find("blasfeo_create_%cmat", p), find("blasfeo_create_%cvec", p),
			// Only float64 has a routine to pack just the lower triangle.
			find(p == 'd' ? "blasfeo_pack_l_%cmat" : "blasfeo_pack_%cmat", p), find("blasfeo_unpack_%cmat", p),
			find("blasfeo_pack_%cvec", p), find("blasfeo_unpack_%cvec", p),
			find("blasfeo_%cpotrf_l", p), find("blasfeo_%ctrsv_lnn", p), find("blasfeo_%ctrsv_ltn", p),
		};
	}
	void (*describe)(char *) = find("blasfeo_processor_library_string", 0);
	if (!failure)
		describe(features);
	return failure;
}

enum { line = 64 };

static char *aligned(char *p) { return p + -(uintptr_t)p % line; }

int blasfeo_room(int size, int n) {
	const routines *r = &precisions[size / 8];
	return r->matrix_size(n, n) + r->vector_size(n) + 2 * line;
}

void blasfeo_factor_each(int size, int count, int n, const void *a, void *l, void *room) {
	const routines *r = &precisions[size / 8];
	handle factor;
	r->create_matrix(n, n, &factor, aligned(room));
	for (size_t i = 0; i < count; i++) {
		r->pack(n, n, (const char *)a + i * n * n * size, n, &factor, 0, 0);
		r->potrf(n, &factor, 0, 0, &factor, 0, 0);
		if (l)
			r->unpack(n, n, &factor, 0, 0, (char *)l + i * n * n * size, n);
	}
}

void blasfeo_solve_each(int size, int count, int n, const void *a, const void *b, void *x, void *room) {
	const routines *r = &precisions[size / 8];
	handle factor, vector;
	r->create_matrix(n, n, &factor, aligned(room));
	r->create_vector(n, &vector, aligned(aligned(room) + r->matrix_size(n, n)));
	for (size_t i = 0; i < count; i++) {
		r->pack(n, n, (const char *)a + i * n * n * size, n, &factor, 0, 0);
		r->pack_vector(n, (const char *)b + i * n * size, 1, &vector, 0);
		r->potrf(n, &factor, 0, 0, &factor, 0, 0);
		r->forward(n, &factor, 0, 0, &vector, 0, &vector, 0);
		r->backward(n, &factor, 0, 0, &vector, 0, &vector, 0);
		r->unpack_vector(n, &vector, 0, (char *)x + i * n * size, 1);
	}
}
