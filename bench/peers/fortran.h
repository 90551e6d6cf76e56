// LAPACK's routines, with scalars by value so that a call allocates nothing in Go. Matrices are stored by
// columns, without padding. Those that return an int return LAPACK's info.

typedef struct {
	double *reals;
	int *integers;
	int size; // of each
} scratch;

double lange(int n, double *a, scratch w);
double lansy(char uplo, int n, double *a, scratch w);
int getrf(int m, int n, double *a, int *pivots);
int getrs(int n, int columns, double *a, int *pivots, double *b);
int getri(int n, double *a, int *pivots, scratch w);
int potrf(char uplo, int n, double *a);
int geqrf(int m, int n, double *a, double *tau, scratch w);
int gelqf(int m, int n, double *a, double *tau, scratch w);

// These form the thin Q of those factorisations, or multiply some columns c by the whole Q from the left.
// A is no wider than tall for QR, and no taller than wide for LQ.
int orgqr(int m, int n, double *a, double *tau, scratch w);
int orglq(int m, int n, double *a, double *tau, scratch w);
int ormqr(char trans, int m, int n, double *a, double *tau, int columns, double *c, scratch w);
int ormlq(char trans, int m, int n, double *a, double *tau, int columns, double *c, scratch w);

// These return the reciprocal of the condition number in the 1-norm.
double gecon(int n, double *a, double norm, scratch w);
double pocon(char uplo, int n, double *a, double norm, scratch w);
double trcon(char uplo, int n, double *a, scratch w);

// These find the vectors too, and gesdd the thin ones.
int syevd(char uplo, int n, double *a, double *values, scratch w);
int gesdd(int m, int n, double *a, double *values, double *u, double *vt, scratch w);
