#include <stddef.h>

#include "fortran.h"

// Fortran takes the length of each string after the other arguments.
double dlange_(char *, int *, int *, double *, int *, double *, size_t);
double dlansy_(char *, char *, int *, double *, int *, double *, size_t, size_t);
void dgetrf_(int *, int *, double *, int *, int *, int *);
void dgetrs_(char *, int *, int *, double *, int *, int *, double *, int *, int *, size_t);
void dgetri_(int *, double *, int *, int *, double *, int *, int *);
void dpotrf_(char *, int *, double *, int *, int *, size_t);
void dgeqrf_(int *, int *, double *, int *, double *, double *, int *, int *);
void dgelqf_(int *, int *, double *, int *, double *, double *, int *, int *);
void dorgqr_(int *, int *, int *, double *, int *, double *, double *, int *, int *);
void dorglq_(int *, int *, int *, double *, int *, double *, double *, int *, int *);
void dormqr_(char *, char *, int *, int *, int *, double *, int *, double *, double *, int *, double *, int *, int *,
	size_t, size_t);
void dormlq_(char *, char *, int *, int *, int *, double *, int *, double *, double *, int *, double *, int *, int *,
	size_t, size_t);
void dgecon_(char *, int *, double *, int *, double *, double *, double *, int *, int *, size_t);
void dpocon_(char *, int *, double *, int *, double *, double *, double *, int *, int *, size_t);
void dtrcon_(char *, char *, char *, int *, double *, int *, double *, double *, int *, int *, size_t, size_t, size_t);
void dsyevd_(char *, char *, int *, double *, int *, double *, double *, int *, int *, int *, int *, size_t, size_t);
void dgesdd_(char *, int *, int *, double *, int *, double *, double *, int *, double *, int *, double *, int *,
	int *, int *, size_t);

static int info;
static double rcond;

double lange(int n, double *a, scratch w) { return dlange_("1", &n, &n, a, &n, w.reals, 1); }

double lansy(char uplo, int n, double *a, scratch w) { return dlansy_("1", &uplo, &n, a, &n, w.reals, 1, 1); }

int getrf(int m, int n, double *a, int *pivots) {
	dgetrf_(&m, &n, a, &m, pivots, &info);
	return info;
}

int getrs(int n, int columns, double *a, int *pivots, double *b) {
	dgetrs_("N", &n, &columns, a, &n, pivots, b, &n, &info, 1);
	return info;
}

int getri(int n, double *a, int *pivots, scratch w) {
	dgetri_(&n, a, &n, pivots, w.reals, &w.size, &info);
	return info;
}

int potrf(char uplo, int n, double *a) {
	dpotrf_(&uplo, &n, a, &n, &info, 1);
	return info;
}

int geqrf(int m, int n, double *a, double *tau, scratch w) {
	dgeqrf_(&m, &n, a, &m, tau, w.reals, &w.size, &info);
	return info;
}

int gelqf(int m, int n, double *a, double *tau, scratch w) {
	dgelqf_(&m, &n, a, &m, tau, w.reals, &w.size, &info);
	return info;
}

int orgqr(int m, int n, double *a, double *tau, scratch w) {
	dorgqr_(&m, &n, &n, a, &m, tau, w.reals, &w.size, &info);
	return info;
}

int orglq(int m, int n, double *a, double *tau, scratch w) {
	dorglq_(&m, &n, &m, a, &m, tau, w.reals, &w.size, &info);
	return info;
}

int ormqr(char trans, int m, int n, double *a, double *tau, int columns, double *c, scratch w) {
	dormqr_("L", &trans, &m, &columns, &n, a, &m, tau, c, &m, w.reals, &w.size, &info, 1, 1);
	return info;
}

int ormlq(char trans, int m, int n, double *a, double *tau, int columns, double *c, scratch w) {
	dormlq_("L", &trans, &n, &columns, &m, a, &m, tau, c, &n, w.reals, &w.size, &info, 1, 1);
	return info;
}

double gecon(int n, double *a, double norm, scratch w) {
	dgecon_("1", &n, a, &n, &norm, &rcond, w.reals, w.integers, &info, 1);
	return rcond;
}

double pocon(char uplo, int n, double *a, double norm, scratch w) {
	dpocon_(&uplo, &n, a, &n, &norm, &rcond, w.reals, w.integers, &info, 1);
	return rcond;
}

double trcon(char uplo, int n, double *a, scratch w) {
	dtrcon_("1", &uplo, "N", &n, a, &n, &rcond, w.reals, w.integers, &info, 1, 1, 1);
	return rcond;
}

int syevd(char uplo, int n, double *a, double *values, scratch w) {
	dsyevd_("V", &uplo, &n, a, &n, values, w.reals, &w.size, w.integers, &w.size, &info, 1, 1);
	return info;
}

int gesdd(int m, int n, double *a, double *values, double *u, double *vt, scratch w) {
	int k = m < n ? m : n;
	dgesdd_("S", &m, &n, a, &m, values, u, &m, vt, &k, w.reals, &w.size, w.integers, &info, 1);
	return info;
}
