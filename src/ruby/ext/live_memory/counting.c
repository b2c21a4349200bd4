/* Stands before the process's own allocator, and counts its blocks at their usable size. */
#include "live_memory.h"

#include <dlfcn.h>
#include <stdint.h>

/* Before 3.1, Ruby takes its heap's pages from malloc. The objects in them are counted one by one. */
#define HEAP_PAGE_SLACK 64

/* The collector keeps its stack for marking in chunks of this size, and needs a word of it for each element of the
 * largest Array. That is not the code's memory, so such a chunk is stamped behind its end, and not counted.
 */
#define MARK_CHUNK_BYTES 4008

extern int rb_during_gc(void) __attribute__((weak));

long held_bytes, held_blocks;
int is_required;

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*valloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*usable_size)(void *);
} next;

/* False while the search itself asks for memory, which dlsym can do without. */
static int find_allocator(void)
{
    static int searching;
    if (next.usable_size) return 1;
    if (searching) return 0;

    searching = 1;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.memalign = dlsym(RTLD_NEXT, "memalign");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.valloc = dlsym(RTLD_NEXT, "valloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.free = dlsym(RTLD_NEXT, "free");
    next.usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    return 1;
}

static size_t count(void *block, long sign)
{
    size_t bytes = next.usable_size(block);
    int has_size_of_page = bytes >= HEAP_PAGE_BYTES - HEAP_PAGE_SLACK && bytes <= HEAP_PAGE_BYTES + HEAP_PAGE_SLACK;
    if (has_size_of_page && (uintptr_t) block % HEAP_PAGE_BYTES == 0) return 0;

    __atomic_add_fetch(&held_bytes, sign * (long) bytes, __ATOMIC_RELAXED);
    __atomic_add_fetch(&held_blocks, sign, __ATOMIC_RELAXED);
    return bytes;
}

static void *taken(void *block)
{
    if (!block) return NULL;

    size_t bytes = count(block, 1);
    if (tracing && bytes) trace_allocation(block, bytes);
    return block;
}

static uintptr_t *stamp_of(void *block)
{
    return (uintptr_t *) ((char *) block + MARK_CHUNK_BYTES);
}

static void *mark_chunk(void)
{
    void *block = next.malloc(MARK_CHUNK_BYTES + sizeof(uintptr_t));
    if (block) *stamp_of(block) = ~(uintptr_t) block;
    return block;
}

static void given_back(void *block)
{
    if (!block) return;
    if (next.usable_size(block) >= MARK_CHUNK_BYTES + sizeof(uintptr_t) && *stamp_of(block) == ~(uintptr_t) block) {
        *stamp_of(block) = 0;
        return;
    }

    count(block, -1);
    trace_release(block);
}

void *malloc(size_t bytes)
{
    if (!find_allocator()) return NULL;
    /* The first chunks are made as Ruby starts, before it can be asked. */
    if (bytes == MARK_CHUNK_BYTES && (!is_required || rb_during_gc())) return mark_chunk();

    return taken(next.malloc(bytes));
}

void *calloc(size_t items, size_t bytes)
{
    return find_allocator() ? taken(next.calloc(items, bytes)) : NULL;
}

void *memalign(size_t alignment, size_t bytes)
{
    return find_allocator() ? taken(next.memalign(alignment, bytes)) : NULL;
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return find_allocator() ? taken(next.aligned_alloc(alignment, bytes)) : NULL;
}

void *valloc(size_t bytes)
{
    return find_allocator() ? taken(next.valloc(bytes)) : NULL;
}

int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    find_allocator();
    int error = next.posix_memalign(block, alignment, bytes);
    if (!error) taken(*block);
    return error;
}

void *realloc(void *block, size_t bytes)
{
    if (!find_allocator()) return NULL;

    given_back(block);
    void *moved = next.realloc(block, bytes);
    /* A failure leaves the old block as it was. */
    taken(moved || !bytes ? moved : block);
    return moved;
}

void free(void *block)
{
    if (!block || !find_allocator()) return;

    given_back(block);
    next.free(block);
}

/* C23's names for free, which would otherwise pass us by. */
void free_sized(void *block, size_t bytes)
{
    free(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t bytes)
{
    free(block);
}
