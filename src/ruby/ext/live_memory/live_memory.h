/* Counts what a Ruby process holds. The library is preloaded, so that it sees every malloc, and then required, which
 * gives Worker::LiveMemory its methods. One build serves every Ruby and every allocator.
 */
#ifndef LIVE_MEMORY_H
#define LIVE_MEMORY_H

#define _GNU_SOURCE
#include <stddef.h>

#define INTERNAL __attribute__((visibility("hidden")))

/* The pages of Ruby's heap have this size, or from 3.2 on a multiple of it, and are aligned to it. */
#define HEAP_PAGE_BYTES 16384

/* What malloc has handed out and not got back. */
extern INTERNAL long held_bytes, held_blocks;

/* Whether Ruby has required the library, and so is ready for calls. */
extern INTERNAL int is_required;

/* While this is set, each new block is remembered with its callers, until it is freed. */
extern INTERNAL int tracing;

INTERNAL void trace_allocation(void *block, size_t bytes);
INTERNAL void trace_release(void *block);
INTERNAL void each_traced_block(void (*visit)(const char *library, size_t offset, size_t bytes, void *), void *context);

#endif
