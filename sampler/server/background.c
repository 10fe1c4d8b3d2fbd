#include "sampler/server/background.h"

#include "proto/message.h"
#include "sampler/console/home.h"
#include "sampler/server/server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    REPORT_FD = STDERR_FILENO + 1,
    LOG_ROTATION_BYTES = 16 << 20,
    LOG_RESERVE_BYTES = 256 << 10,
    STOP_SECONDS = 120,
};

static int open_log(const char *home, err_t *err)
{
    g_autofree char *path = g_build_filename(home, "server.log", NULL);
    g_autofree char *older = g_strconcat(path, ".1", NULL);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LOG_ROTATION_BYTES)
        (void)rename(path, older);
    int fd = g_mkdir_with_parents(home, 0700) == 0
                 ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)
                 : -1;
    /* So that it can still say that the disk is full. */
    if (fd >= 0)
        (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, lseek(fd, 0, SEEK_END), LOG_RESERVE_BYTES);
    return fd < 0
               ? err_set(err, ERR_SYSTEM, "cannot use the folder %s: %s", home, g_strerror(errno))
               : fd;
}

static void report(void *reported, const json_t *outcome)
{
    json_dumpfd(outcome, REPORT_FD, JSON_COMPACT);
    close(REPORT_FD);
    *(bool *)reported = true;
}

/* It keeps none of the caller's descriptors, or a pipeline that ran `up` would never end. */
G_NORETURN static void serve(const json_t *options, int log, int pipe_end)
{
    setsid();
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup3(pipe_end, REPORT_FD, O_CLOEXEC);
    closefrom(REPORT_FD + 1);
    err_t err;
    bool reported = false;
    int status = server_run(options, report, &reported, &err);
    if (!reported) {
        json_auto_t *outcome = json_pack("{s:o}", "error", message_error_json(&err));
        report(&reported, outcome);
    }
    exit(status < 0);
}

json_t *background_start(const char *home, const json_t *options, err_t *err)
{
    int log = open_log(home, err), ends[2];
    if (log < 0)
        return NULL;
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        serve(options, log, ends[1]);
    close(log);
    if (child < 0) {
        err_set(err, ERR_SYSTEM, "cannot start the server: %s", g_strerror(errno));
        return NULL;
    }
    close(ends[1]);
    json_auto_t *outcome = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    if (!outcome)
        err_set(err, ERR_SYSTEM, "the server ended at once: see %s/server.log", home);
    else if (json_object_get(outcome, "error"))
        message_error_parse(json_object_get(outcome, "error"), err);
    else
        return g_steal_pointer(&outcome);
    return NULL;
}

int background_stop(const char *home, err_t *err)
{
    GPid server = home_server(home);
    if (server < 0)
        return err_set(err, ERR_CONFLICT, "the stack in %s runs in another container", home);
    if (server > 0 && kill(server, SIGTERM) < 0 && errno != ESRCH)
        return err_set(err, ERR_SYSTEM, "cannot stop process %d: %s", server, g_strerror(errno));
    int64_t deadline = g_get_monotonic_time() + STOP_SECONDS * G_TIME_SPAN_SECOND;
    while (server > 0 && home_server(home) == server) {
        if (g_get_monotonic_time() > deadline)
            return err_set(err, ERR_SYSTEM, "process %d has not stopped: see %s/server.log", server,
                           home);
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    }
    return 0;
}
