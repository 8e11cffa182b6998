// Prints the most that one core can do in a second: 32-bit operations, and bytes read from memory.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

// Independent sums hide a multiply-add's latency, and several streams hide memory's.
enum { SUMS = 12, STREAMS = 4, STEPS = 50000000, BYTES = 512 << 20, ROUNDS = 5 };

static volatile float opaque;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static double operations_a_second(void) {
    Vector factor = (Vector){0} + opaque, sums[SUMS];
    for (int sum = 0; sum < SUMS; sum++) sums[sum] = factor + opaque;
    double started = now();
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
        for (int sum = 0; sum < SUMS; sum++) sums[sum] = sums[sum] * factor + factor;
    }
    for (int sum = 0; sum < SUMS; sum++) opaque = sums[sum][0];
    return 2.0 * STEPS * SUMS * (VECTOR_BYTES / sizeof(float)) / (now() - started);
}

static double bytes_a_second(const Vector *memory) {
    size_t length = BYTES / VECTOR_BYTES / STREAMS;
    Vector sums[STREAMS] = {0};
    double started = now();
    for (size_t at = 0; at < length; at++) {
#pragma GCC unroll 4
        for (int stream = 0; stream < STREAMS; stream++) sums[stream] += memory[stream * length + at];
    }
    for (int stream = 0; stream < STREAMS; stream++) opaque = sums[stream][0];
    return BYTES / (now() - started);
}

int main(void) {
    Vector *memory = aligned_alloc(VECTOR_BYTES, BYTES);
    if (!memory) return 1;
    memset(memory, 0x3F, BYTES);
    double operations = 0, bytes = 0;
    for (int round = 0; round < ROUNDS; round++) operations += operations_a_second() / ROUNDS;
    for (int round = 0; round < ROUNDS; round++) bytes += bytes_a_second(memory) / ROUNDS;
    printf("%.0f %.0f\n", operations, bytes);
}
