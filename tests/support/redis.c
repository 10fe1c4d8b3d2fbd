#include "tests/support/redis.h"

#include <unistd.h>

GPid redis_spawn(const char *name, const char *options)
{
    ck_assert_int_eq(g_mkdir_with_parents(name, 0700), 0);
    /* A copy, because a failover makes Redis rewrite its file. */
    g_autofree char *settings = g_build_filename(name, "redis.conf", NULL);
    write_file(settings, read_file(source_path("deploy/redis.conf")));
    return stack_spawn("env LD_PRELOAD=\"${CARTAL_BIN%%/*}/tests/slow_fsync.so\" redis-server %s "
                       "--dir %s --port 0 --bind 127.0.0.1 --unixsocket redis.sock %s",
                       settings, name, options);
}

GPid redis_start(const char *name, const char *options)
{
    GPid process = redis_spawn(name, options);
    wait_for(strstr(redis_ask(name, "INFO persistence"), "\nloading:0"));
    return process;
}

const char *redis_url(const char *name)
{
    return test_keep(g_strdup_printf("unix://%s/redis.sock", name));
}

const char *redis_ask(const char *name, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *command = g_strdup_vprintf(format, args);
    va_end(args);
    return run("redis-cli -s %s/redis.sock %s", name, command).out;
}

void redis_slow_disk(const char *name, bool slow)
{
    g_autofree char *marker = g_build_filename(name, "slow-disk", NULL);
    if (slow)
        write_file(marker, "");
    else
        unlink(marker);
}
