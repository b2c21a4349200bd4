/* Remembers which C code asked for each block, so that a leak outside Ruby's objects can be given a line. */
#include "live_memory.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdint.h>
#include <string.h>

/* A block whose place is taken goes untraced. That costs every caller the same share. */
#define PLACE_BITS 16
/* Enough to get from here, through Ruby's own wrappers of malloc, to their caller. */
#define FRAMES 12

extern void ruby_xfree(void *) __attribute__((weak));

int tracing;

static int has_traced;
static struct {
    void *block;
    size_t bytes;
    void *frames[FRAMES];
} places[1 << PLACE_BITS];

static size_t place_of(void *block)
{
    return ((uint64_t) (uintptr_t) block * 0x9E3779B97F4A7C15ULL) >> (64 - PLACE_BITS);
}

void trace_allocation(void *block, size_t bytes)
{
    /* Walking the stack can itself call malloc. */
    static __thread __attribute__((tls_model("initial-exec"))) int walking;
    size_t place = place_of(block);
    if (walking || !__sync_bool_compare_and_swap(&places[place].block, NULL, block)) return;

    walking = has_traced = 1;
    places[place].bytes = bytes;
    memset(places[place].frames, 0, sizeof(places[place].frames));
    backtrace(places[place].frames, FRAMES);
    walking = 0;
}

void trace_release(void *block)
{
    if (has_traced) __sync_bool_compare_and_swap(&places[place_of(block)].block, block, NULL);
}

static void *library_of(void *address)
{
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fbase : NULL;
}

/* Visits those that are still held, each at its nearest caller that is not we, Ruby or the C library. */
void each_traced_block(void (*visit)(const char *library, size_t offset, size_t bytes, void *), void *context)
{
    void *own = library_of(places), *ruby = library_of(ruby_xfree), *libc = library_of(backtrace);
    for (size_t place = 0; place < 1 << PLACE_BITS; place++) {
        for (int depth = 0; places[place].block && depth < FRAMES; depth++) {
            /* A frame is the address after its call. */
            char *call = (char *) places[place].frames[depth] - 1;
            Dl_info found;
            if (!dladdr(call, &found)) break;
            if (found.dli_fbase == own || found.dli_fbase == ruby || found.dli_fbase == libc) continue;

            visit(found.dli_fname, (size_t) (call - (char *) found.dli_fbase), places[place].bytes, context);
            break;
        }
    }
}
