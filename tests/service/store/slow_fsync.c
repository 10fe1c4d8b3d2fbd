/* Preloaded into Redis: a slow disk, for as long as its folder holds a file named slow-disk.
 * On a fast disk, a Redis that acknowledges before it writes would pass the crash tests too. */
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int fildes)
{
    if (access("slow-disk", F_OK) == 0)
        usleep(300 * 1000);
    return (int)syscall(SYS_fdatasync, fildes);
}
