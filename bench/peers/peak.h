// Independent sums: more than a core has FMAs in flight, and few enough for
// sixteen registers.
#define PEAK_CHAINS 12

void peak_loop(int vector_bits, int bits, int steps);
