#include "sampler/store/dial.h"

#include <gio/gio.h>

enum {
    REDIS_PORT = 6379,
    SENTINEL_PORT = 26379
};

static const struct timeval connect_timeout = {.tv_sec = 1}, command_timeout = {.tv_sec = 3};

static const struct {
    const char *reply;
    err_code_t code;
    const char *message;
    trouble_t trouble;
} known_failures[] = {
    {"LOADING", ERR_UNAVAILABLE, "Redis is loading its data; retry shortly"},
    {"OOM", ERR_UNAVAILABLE, "Redis is out of memory; retry once it has room", TROUBLE_MEMORY},
    {"BUSY", ERR_UNAVAILABLE, "Redis is busy; retry shortly"},
    {"MISCONF", ERR_UNAVAILABLE, "Redis cannot write to its disk; retry once it can", TROUBLE_DISK},
    {"NOREPLICAS", ERR_UNAVAILABLE, "Redis has too few replicas to accept a change; retry later",
     TROUBLE_AWAY},
    {"ERR max number of clients", ERR_UNAVAILABLE, "Redis has too many connections; retry later",
     TROUBLE_CONNECTIONS},
    {"READONLY", ERR_UNAVAILABLE, "this Redis is a replica; retry once there is a master"},
    {"MASTERDOWN", ERR_UNAVAILABLE, "this Redis is a replica; retry once there is a master"},
    {"UNBLOCKED", ERR_UNAVAILABLE, "this Redis is a replica; retry once there is a master"},
    {"ERR Function not found", ERR_UNAVAILABLE, "Redis has lost cartal's functions; retry shortly"},
    {"ERR unknown command", ERR_SYSTEM, "cartal needs Redis 7 or later, or Valkey"},
    {"NOAUTH", ERR_SYSTEM, "Redis wants a password: redis://:PASSWORD@HOST"},
    {"WRONGPASS", ERR_SYSTEM, "Redis refused the user or the password"},
};

int redis_failure(const char *reply, err_t *err)
{
    if (g_str_has_prefix(reply, "CARTAL ")) {
        g_auto(GStrv) words = g_strsplit(reply, " ", 3);
        return err_set(err, err_code_parse(words[1]), "%s", words[2] ? words[2] : "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known_failures); i++)
        if (g_str_has_prefix(reply, known_failures[i].reply))
            return err_set(err, known_failures[i].code, "%s", known_failures[i].message);
    return err_set(err, ERR_SYSTEM, "Redis: %s", reply);
}

trouble_t redis_trouble(const err_t *failure)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_failures); i++)
        if (g_str_equal(failure->message, known_failures[i].message))
            return known_failures[i].trouble;
    return TROUBLE_NONE;
}

static int unreachable(const redisContext *redis, err_t *err)
{
    return err_set(err, ERR_UNAVAILABLE, "cannot reach Redis (%s); retry later", redis->errstr);
}

static redisContext *check_connected(redisContext *redis, err_t *err)
{
    if (!redis->err && redisSetTimeout(redis, command_timeout) == REDIS_OK)
        return redis;
    unreachable(redis, err);
    redisFree(redis);
    return NULL;
}

static redisContext *open_tcp(const char *host, int port, err_t *err)
{
    return check_connected(redisConnectWithTimeout(host, port, connect_timeout), err);
}

static redisContext *open_host(const char *host_and_port, guint16 default_port, err_t *err)
{
    g_autoptr(GSocketConnectable) parsed =
        g_network_address_parse(host_and_port, default_port, NULL);
    GNetworkAddress *address = G_NETWORK_ADDRESS(parsed);
    return open_tcp(g_network_address_get_hostname(address), g_network_address_get_port(address),
                    err);
}

static int check_reply(const redisContext *redis, const redisReply *reply, err_t *err)
{
    if (!reply)
        return unreachable(redis, err);
    return reply->type == REDIS_REPLY_ERROR ? redis_failure(reply->str, err) : 0;
}

static int log_in(redisContext *redis, const login_t *login, err_t *err)
{
    if (!login->password)
        return 0;
    g_autoptr(redisReply) reply =
        redisCommand(redis, "AUTH %s %s", login->user ? login->user : "default", login->password);
    return check_reply(redis, reply, err);
}

static redisContext *open_master(const address_t *address, const char *sentinel_host, err_t *err)
{
    g_autoptr(redisContext) sentinel = open_host(sentinel_host, SENTINEL_PORT, err);
    if (!sentinel)
        return NULL;
    /* A sentinel may need no password at all, and the next reply tells if it matters. */
    log_in(sentinel, address->sentinel_login.password ? &address->sentinel_login : &address->login,
           err);
    g_autoptr(redisReply) reply =
        redisCommand(sentinel, "SENTINEL GET-MASTER-ADDR-BY-NAME %s", address->master);
    if (reply && reply->type == REDIS_REPLY_ERROR && g_str_has_prefix(reply->str, "NOAUTH")) {
        err_set(err, ERR_SYSTEM,
                "the sentinel at %s wants a password of its own: end the URL "
                "in ?sentinel_auth=[USER:]PASSWORD, with the right one",
                sentinel_host);
        return NULL;
    }
    if (check_reply(sentinel, reply, err) < 0)
        return NULL;
    if (reply->type == REDIS_REPLY_ARRAY && reply->elements == 2)
        return open_tcp(reply->element[0]->str,
                        (int)g_ascii_strtoll(reply->element[1]->str, NULL, 10), err);
    err_set(err, ERR_UNAVAILABLE, "the sentinels know no master \"%s\"; retry later",
            address->master);
    return NULL;
}

static redisContext *open_redis(const address_t *address, err_t *err)
{
    if (address->path)
        return check_connected(redisConnectUnixWithTimeout(address->path, connect_timeout), err);
    if (!address->master)
        return open_host(address->hosts[0], REDIS_PORT, err);
    /* From a random one, so that a sentinel that is cut off cannot mislead every attempt. */
    int n = (int)g_strv_length(address->hosts), first = g_random_int_range(0, n);
    redisContext *redis = NULL;
    for (int i = 0; i < n && !redis; i++)
        redis = open_master(address, address->hosts[(first + i) % n], err);
    return redis;
}

static int select_database(redisContext *redis, int database, err_t *err)
{
    g_autoptr(redisReply) reply = redisCommand(redis, "SELECT %d", database);
    return check_reply(redis, reply, err);
}

/* Being a write, this also fails on a replica. */
static int load_library(redisContext *redis, const char *library, err_t *err)
{
    g_autoptr(redisReply) reply = redisCommand(redis, "FUNCTION LOAD %s", library);
    /* A full Redis refuses to load even what it has, yet can still serve reads and deletions. */
    if (reply && reply->type == REDIS_REPLY_ERROR &&
        (strstr(reply->str, "already exists") || g_str_has_prefix(reply->str, "OOM")))
        return 0;
    return check_reply(redis, reply, err);
}

static const struct {
    const char *name, *safe, *risk;
} settings[] = {
    {"appendonly", "yes", "a crash loses every label since the last snapshot"},
    {"appendfsync", "always", "a crash can lose the last seconds of labels"},
    {"no-appendfsync-on-rewrite", "no", "a power cut during a rewrite can lose labels"},
    {"maxmemory-policy", "noeviction", "Redis may drop keys when it is full"},
};

static char *check_settings(redisContext *redis)
{
    g_autoptr(GString) risks = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(redisReply) reply = redisCommand(redis, "CONFIG GET %s", settings[i].name);
        if (!reply || reply->type != REDIS_REPLY_ARRAY || reply->elements != 2)
            return g_strdup("this Redis does not show its settings; it can lose labels unless it "
                            "has appendonly yes, appendfsync always and maxmemory-policy "
                            "noeviction");
        const char *value = reply->element[1]->str;
        if (strcmp(value, settings[i].safe) != 0)
            g_string_append_printf(risks, "%s%s is %s, so %s (set it to %s)",
                                   risks->len ? "; " : "", settings[i].name, value,
                                   settings[i].risk, settings[i].safe);
    }
    return risks->len ? g_strconcat("this Redis can lose labels: ", risks->str, NULL) : NULL;
}

redisContext *dial(const address_t *address, const char *library, char **warning, err_t *err)
{
    g_autoptr(redisContext) redis = open_redis(address, err);
    if (!redis || log_in(redis, &address->login, err) < 0 ||
        select_database(redis, address->database, err) < 0 || load_library(redis, library, err) < 0)
        return NULL;
    *warning = check_settings(redis);
    return g_steal_pointer(&redis);
}
