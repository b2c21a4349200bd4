/* The stages' tables, one for each mode, filled once from the rule in must_escape. */
#pragma once
#include "output.h"

/* An entry from 1 to 4 says how many bytes to pass over. */
enum { ESCAPE = 0, LOOK_CLOSER = 5 };

static uint8_t flags[MODES][256];
static uint8_t lengths[MODES][256];
static uint8_t lengths_with_e2[MODES][256];

/* Every byte's output in the default mode, so that a block thick with escapes needs no branch. */
static struct spelling {
    char bytes[7];
    uint8_t length;
} spellings[256];

static void fill_tables(void) {
    for (int byte = 0; byte < 256; byte++) {
        int length = sequence_length((uint8_t)byte);
        for (int mode = 0; mode < MODES; mode++) {
            bool escape = byte < 0x80 ? must_escape((uint32_t)byte, mode) : mode & ASCII_ONLY;
            bool may_be_separator = mode == SCRIPT_SAFE && length == 3;
            flags[mode][byte] = escape || (may_be_separator && byte == 0xE2);
            lengths[mode][byte] = escape ? ESCAPE : may_be_separator ? LOOK_CLOSER : length;
            lengths_with_e2[mode][byte] = escape ? ESCAPE : flags[mode][byte] ? LOOK_CLOSER : length;
        }
        char *bytes = spellings[byte].bytes;
        bytes[0] = (char)byte;
        spellings[byte].length = flags[0][byte] ? (uint8_t)(write_escape(bytes, (uint32_t)byte) - bytes) : 1;
    }
}

/* U+2028 and U+2029 are E2 80 A8 and E2 80 A9. */
INLINE bool is_separator(const uint8_t *at) { return at[0] == 0xE2 && at[1] == 0x80 && (at[2] & 0xFE) == 0xA8; }
