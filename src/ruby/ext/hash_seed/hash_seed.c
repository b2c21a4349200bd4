/* Preloaded into a Ruby, this gives it the hash seed that RUBYLAB_HASH_SEED stands for.
 *
 * The first random bytes that Ruby asks for become that seed. All later ones come from the kernel, as do those of any
 * other program on the way, such as valgrind's launcher.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#define VARIABLE "RUBYLAB_HASH_SEED"
#define MAX_ARGUMENTS 6

extern void ruby_init(void) __attribute__((weak));

static int fill_once(unsigned char *buffer, size_t length)
{
    const char *seed = getenv(VARIABLE);
    if (!seed || !ruby_init) return 0;

    unsigned int state = (unsigned int) strtoul(seed, NULL, 10);
    unsetenv(VARIABLE);
    for (size_t at = 0; at < length; at++) buffer[at] = (unsigned char) rand_r(&state);
    return 1;
}

/* A Ruby that was built for an old C library, as conda's is, makes the system call by its number. */
long syscall(long number, ...)
{
    static long (*original)(long, ...);
    long words[MAX_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (int at = 0; at < MAX_ARGUMENTS; at++) words[at] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_getrandom && fill_once((unsigned char *) words[0], (size_t) words[1])) return words[1];

    if (!original) original = (long (*)(long, ...)) dlsym(RTLD_NEXT, "syscall");
    return original(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

ssize_t getrandom(void *buffer, size_t length, unsigned int flags)
{
    return syscall(SYS_getrandom, buffer, length, flags);
}
