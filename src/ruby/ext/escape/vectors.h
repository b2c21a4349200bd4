/* Stage 7: 16 or 32 bytes at a time. Each block is stored before it is judged, so plain text is read only once.
 * No load reaches outside the string: a tail is covered by a load that overlaps what came before. */
#pragma once
#include "words.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))

/* One bit for each byte that needs a closer look. There is no unsigned "less than", so it asks if max(b, 31) is 31. */
ALWAYS_INLINE uint32_t suspects_in_16(__m128i block, int mode) {
#define EQUAL(byte) _mm_cmpeq_epi8(block, _mm_set1_epi8((char)(byte)))
    __m128i control = _mm_set1_epi8(0x1F);
    __m128i found = _mm_cmpeq_epi8(_mm_max_epu8(block, control), control) | EQUAL('"') | EQUAL('\\');
    if (mode & SCRIPT_SAFE) found |= EQUAL('/') | EQUAL(0xE2);
    if (mode & ASCII_ONLY) found |= block;
    return (uint32_t)_mm_movemask_epi8(found);
#undef EQUAL
}

ALWAYS_INLINE uint32_t copy_16(char *out, const uint8_t *at, int mode) {
    __m128i block = _mm_loadu_si128((const __m128i *)at);
    _mm_storeu_si128((__m128i *)out, block);
    return suspects_in_16(block, mode);
}

ALWAYS_INLINE AVX2 uint32_t copy_32(char *out, const uint8_t *at, int mode) {
#define EQUAL(byte) _mm256_cmpeq_epi8(block, _mm256_set1_epi8((char)(byte)))
    __m256i block = _mm256_loadu_si256((const __m256i *)at), control = _mm256_set1_epi8(0x1F);
    _mm256_storeu_si256((__m256i *)out, block);
    __m256i found = _mm256_cmpeq_epi8(_mm256_max_epu8(block, control), control) | EQUAL('"') | EQUAL('\\');
    if (mode & SCRIPT_SAFE) found |= EQUAL('/') | EQUAL(0xE2);
    if (mode & ASCII_ONLY) found |= block;
    return (uint32_t)_mm256_movemask_epi8(found);
#undef EQUAL
}

/* Copies fewer than 32 bytes as a head and a tail that overlap, and says whether they were all plain. */
ALWAYS_INLINE bool copy_short(char *out, const uint8_t *at, size_t size, int mode) {
    if (size >= 16) return !(copy_16(out, at, mode) | copy_16(out + size - 16, at + size - 16, mode));
    uint64_t head, tail;
    if (size >= 8) {
        memcpy(&head, at, 8), memcpy(&tail, at + size - 8, 8);
        memcpy(out, &head, 8), memcpy(out + size - 8, &tail, 8);
    } else if (size >= 4) {
        uint32_t first, last;
        memcpy(&first, at, 4), memcpy(&last, at + size - 4, 4);
        memcpy(out, &first, 4), memcpy(out + size - 4, &last, 4);
        head = tail = (uint64_t)first << 32 | last;
    } else {
        return size == 0;
    }
    return !suspects_in_16(_mm_set_epi64x((long long)head, (long long)tail), mode);
}

/* The loop for both widths. A block with a suspect or two is cut at the first; one with more is done byte by byte. */
#define BY_VECTORS(width, copy_block, mode)                                                                  \
    do {                                                                                                     \
        while (text.end - text.at >= width) {                                                                \
            uint32_t suspects = copy_block(out, text.at, mode);                                              \
            if (__builtin_expect(!suspects, 1)) {                                                            \
                out += width, text.at += width;                                                              \
                continue;                                                                                    \
            }                                                                                                \
            int plain = __builtin_ctz(suspects);                                                             \
            uint32_t after_first = suspects & (suspects - 1);                                                \
            const uint8_t *stop = text.at + (after_first & (after_first - 1) ? width : plain + 1);           \
            out += plain, text.at += plain;                                                                  \
            out = write_each_byte(sink, out, &text, stop, mode);                                             \
        }                                                                                                    \
        size_t left = (size_t)(text.end - text.at);                                                          \
        return copy_short(out, text.at, left, mode) ? out + left : write_each_byte(sink, out, &text, text.end, mode); \
    } while (0)

static char *escape_by_sse2(struct sink *sink, char *out, struct text text, int mode) {
    if (mode == 0) BY_VECTORS(16, copy_16, 0);
    BY_VECTORS(16, copy_16, mode);
}

static AVX2 char *escape_by_avx2(struct sink *sink, char *out, struct text text, int mode) {
    if (mode == 0) BY_VECTORS(32, copy_32, 0);
    BY_VECTORS(32, copy_32, mode);
}

static stage_function *widest_stage(void) { return __builtin_cpu_supports("avx2") ? escape_by_avx2 : escape_by_sse2; }
#else
static stage_function *widest_stage(void) { return escape_by_words; }
#endif
