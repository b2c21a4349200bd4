/* Stage 7: 16 or 32 bytes at a time. Each block is stored before it is judged, so plain text is read only once.
 * No load reaches outside the string: a tail is covered by a load that overlaps what came before. */
#pragma once
#include "words.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))

/* One bit for each byte that needs a closer look. There is no unsigned "less than", so it asks if max(b, 31) is 31. */
INLINE uint32_t suspects_in_16(__m128i block, int mode) {
#define EQUAL(byte) _mm_cmpeq_epi8(block, _mm_set1_epi8((char)(byte)))
    __m128i control = _mm_set1_epi8(0x1F);
    __m128i found = _mm_cmpeq_epi8(_mm_max_epu8(block, control), control) | EQUAL('"') | EQUAL('\\');
    if (mode & SCRIPT_SAFE) found |= EQUAL('/') | EQUAL(0xE2);
    if (mode & ASCII_ONLY) found |= block;
    return (uint32_t)_mm_movemask_epi8(found);
#undef EQUAL
}

INLINE uint32_t copy_16(char *out, const uint8_t *at, int mode) {
    __m128i block = _mm_loadu_si128((const __m128i *)at);
    _mm_storeu_si128((__m128i *)out, block);
    return suspects_in_16(block, mode);
}

INLINE AVX2 uint32_t copy_32(char *out, const uint8_t *at, int mode) {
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
INLINE bool copy_short(char *out, const uint8_t *at, size_t size, int mode) {
    if (size >= 16) return !(copy_16(out, at, mode) | copy_16(out + size - 16, at + size - 16, mode));
    if (size < 4) return size == 0;

    /* Four pieces of four bytes cover any size from 4 to 15, with no branch on the size to guess wrong. */
    size_t step = size >> 3 << 2, places[] = {0, step, size - 4 - step, size - 4};
    int pieces[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        memcpy(&pieces[i], at + places[i], 4);
        memcpy(out + places[i], &pieces[i], 4);
    }
    return !suspects_in_16(_mm_set_epi32(pieces[0], pieces[1], pieces[2], pieces[3]), mode);
}

/* A block with a suspect or two is cut at the first. One with more is done byte by byte. */
INLINE char *mend_block(struct sink *sink, char *out, struct text *text, uint32_t suspects, int width, int mode) {
    int plain = __builtin_ctz(suspects);
    uint32_t after_first = suspects & (suspects - 1);
    const uint8_t *stop = text->at + (after_first & (after_first - 1) ? width : plain + 1);
    text->at += plain;
    return write_each_byte(sink, out + plain, text, stop, mode);
}

INLINE char *finish(struct sink *sink, char *out, struct text text, int mode) {
    size_t left = (size_t)(text.end - text.at);
    if (copy_short(out, text.at, left, mode)) return out + left;
    return write_each_byte(sink, out, &text, text.end, mode);
}

INLINE char *escape_by_sse2(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    while (text.end - text.at >= 16) {
        uint32_t suspects = copy_16(out, text.at, mode);
        if (suspects) {
            out = mend_block(sink, out, &text, suspects, 16, mode);
        } else {
            out += 16;
            text.at += 16;
        }
    }
    return finish(sink, out, text, mode);
}

INLINE AVX2 char *escape_by_avx2(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
    while (text.end - text.at >= 32) {
        uint32_t suspects = copy_32(out, text.at, mode);
        if (__builtin_expect(suspects, 0)) {
            out = mend_block(sink, out, &text, suspects, 32, mode);
        } else {
            out += 32;
            text.at += 32;
        }
    }
    return finish(sink, out, text, mode);
}
#endif
