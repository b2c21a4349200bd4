/* Catches a stage that reads past the end of its text, by putting the text just before memory that cannot be read. */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "output.h"

/* A whole number of pages on any processor, and far more than the longest text in check_stage.rb. */
enum { FENCE_SIZE = 1 << 16 };

static uint8_t *fence;
static struct sigaction rubys_handler;

static void on_fault(int signal, siginfo_t *fault, void *context) {
    static const char message[] = "The stage read past the end of its text. Nothing at text.end or beyond is yours.\n";
    const uint8_t *address = fault->si_addr;
    if (address >= fence && address < fence + FENCE_SIZE) _exit(write(2, message, sizeof message - 1) < 0 ? 2 : 1);
    /* Any other fault comes again on return, and then gets Ruby's own report. */
    sigaction(SIGSEGV, &rubys_handler, NULL);
}

static void build_fence(void) {
    uint8_t *pages = mmap(NULL, 2 * FENCE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + FENCE_SIZE, FENCE_SIZE, PROT_NONE) != 0) abort();
    fence = pages + FENCE_SIZE;
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &ours, &rubys_handler);
}

static struct text against_fence(struct text text) {
    if (!fence) build_fence();
    size_t size = (size_t)(text.end - text.at);
    return (struct text){memcpy(fence - size, text.at, size), fence};
}
