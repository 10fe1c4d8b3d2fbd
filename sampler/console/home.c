#include "sampler/console/home.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/un.h>
#include <unistd.h>

char *home_path(const char *option)
{
    return option ? g_canonicalize_filename(option, NULL)
                  : g_build_filename(g_get_user_data_dir(), "cartal", NULL);
}

char *home_socket(const char *home, const char *name)
{
    g_autofree char *path = g_build_filename(home, name, NULL);
    if (strlen(path) < sizeof((struct sockaddr_un){0}).sun_path)
        return g_steal_pointer(&path);
    /* The descriptor stays open, because a socket may reconnect at any time. */
    return g_strdup_printf("/proc/self/fd/%d/%s", open(home, O_PATH | O_CLOEXEC), name);
}

char *home_endpoint(const char *home)
{
    g_autofree char *path = home_socket(home, "server.sock");
    return g_strconcat("ipc://", path, NULL);
}

static int open_lock(const char *home, int flags)
{
    g_autofree char *path = g_build_filename(home, "server.lock", NULL);
    return open(path, flags | O_CLOEXEC, 0600);
}

/* A record lock, unlike a file of process ids, ends with its holder and names it. */
int home_claim(const char *home, err_t *err)
{
    int fd = g_mkdir_with_parents(home, 0700) == 0 ? open_lock(home, O_RDWR | O_CREAT) : -1;
    if (fd < 0)
        return err_set(err, ERR_SYSTEM, "cannot use the folder %s: %s", home, g_strerror(errno));
    if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return 0;
    close(fd);
    return err_set(err, ERR_CONFLICT,
                   "a stack already runs in %s: stop it with `cartal down`, or name another --home",
                   home);
}

GPid home_server(const char *home)
{
    int fd = open_lock(home, O_RDONLY);
    if (fd < 0)
        return 0;
    struct flock lock = {.l_type = F_WRLCK};
    bool held = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    /* A holder in another container has no id here. */
    return !held ? 0 : lock.l_pid > 0 ? lock.l_pid : -1;
}
