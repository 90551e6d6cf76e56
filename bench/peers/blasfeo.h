// open_blasfeo loads the library, and writes the processor features that it was built for.
// It returns NULL, or else what went wrong.
const char *open_blasfeo(const char *path, char *features);

// The loops below are in C so that a system pays nothing for cgo. Each takes count symmetric n×n matrices, one
// after another, in floats of size bytes. BLASFEO reports no failure: it sets a bad pivot to zero.

// blasfeo_room returns the bytes of workspace that they need. It must be zero at first.
int blasfeo_room(int size, int n);

// blasfeo_factor_each packs and factors each matrix. Unless l is NULL, it unpacks the factors there, by columns.
void blasfeo_factor_each(int size, int count, int n, const void *a, void *l, void *room);

// blasfeo_solve_each packs and factors each matrix, and solves for its right-hand side.
void blasfeo_solve_each(int size, int count, int n, const void *a, const void *b, void *x, void *room);
