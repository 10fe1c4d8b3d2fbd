#include "sampler/doors/http/listener.h"

#include "sampler/doors/http/connections.h"
#include "sampler/service/access/address.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

enum {
    IDLE_SECONDS = 60,
    /* Bounds a request's head, and is the buffer that a body passes through. */
    CONNECTION_BYTES = 64 << 10,
};

typedef struct {
    GSource source;
    struct MHD_Daemon *daemon;
} daemon_source_t;

struct listener {
    struct MHD_Daemon *daemon;
    GSource *source;
    connections_t *connections;
    char *url, *socket_path;
    char *certificate, *key;
    http_handler_fn *on_head;
    void *context;
};

static gboolean source_prepare(GSource *source, int *timeout_ms)
{
    MHD_UNSIGNED_LONG_LONG wait;
    bool limited = MHD_get_timeout(((daemon_source_t *)source)->daemon, &wait) == MHD_YES;
    *timeout_ms = limited ? (int)MIN(wait, G_MAXINT) : -1;
    return *timeout_ms == 0;
}

static bool is_full(struct MHD_Daemon *daemon)
{
    return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections >=
           MAX_CONNECTIONS + SPARE_CONNECTIONS;
}

static gboolean source_dispatch(GSource *source, GSourceFunc callback G_GNUC_UNUSED,
                                void *data G_GNUC_UNUSED)
{
    struct MHD_Daemon *daemon = ((daemon_source_t *)source)->daemon;
    bool was_full = is_full(daemon);
    g_source_set_ready_time(source, -1);
    MHD_run(daemon);
    /* It listens again only at the start of a run, and nothing else may bring one about. */
    if (was_full && !is_full(daemon))
        g_source_set_ready_time(source, 0);
    return G_SOURCE_CONTINUE;
}

static GSource *watch_daemon(struct MHD_Daemon *daemon)
{
    static const GSourceFuncs functions = {.prepare = source_prepare, .dispatch = source_dispatch};
    GSource *source = g_source_new((GSourceFuncs *)&functions, sizeof(daemon_source_t));
    ((daemon_source_t *)source)->daemon = daemon;
    g_source_add_unix_fd(source, MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                         G_IO_IN);
    g_source_attach(source, NULL);
    return source;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *data, size_t *size,
                                  void **request)
{
    listener_t *self = context;
    if (!*request) {
        connections_begin_request(self->connections, connection);
        *request =
            http_request_new(connection, self->source, method, path, self->on_head, self->context);
    }
    return http_request_advance(*request, data, size);
}

static void on_completed(void *connections, struct MHD_Connection *connection, void **request,
                         enum MHD_RequestTerminationCode reason G_GNUC_UNUSED)
{
    if (*request)
        connections_end_request(connections, connection);
    g_clear_pointer(request, http_request_free);
}

bool listener_address_is_local(const char *address)
{
    return g_str_has_prefix(address, UNIX_PREFIX) || address_is_loopback(address);
}

/* A killed server leaves its socket file behind. */
static void remove_dead_socket(const char *path, GSocketAddress *address)
{
    struct stat status;
    g_autoptr(GSocket) probe = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
    if (probe && lstat(path, &status) == 0 && S_ISSOCK(status.st_mode) &&
        !g_socket_connect(probe, address, NULL, NULL))
        unlink(path);
}

static GSocketAddress *parse_address(const char *address, GError **error)
{
    if (g_str_has_prefix(address, UNIX_PREFIX)) {
        GSocketAddress *local = g_unix_socket_address_new(address + strlen(UNIX_PREFIX));
        remove_dead_socket(address + strlen(UNIX_PREFIX), local);
        return local;
    }
    g_autoptr(GSocketConnectable) parsed = g_network_address_parse(address, 0, error);
    if (!parsed)
        return NULL;
    g_autoptr(GSocketAddressEnumerator) found = g_socket_connectable_enumerate(parsed);
    return g_socket_address_enumerator_next(found, NULL, error);
}

static GSocket *open_socket(const char *address, GError **error)
{
    g_autoptr(GSocketAddress) parsed = parse_address(address, error);
    if (!parsed)
        return NULL;
    g_autoptr(GSocket) socket =
        g_socket_new(g_socket_address_get_family(parsed), G_SOCKET_TYPE_STREAM, 0, error);
    if (!socket)
        return NULL;
    g_socket_set_listen_backlog(socket, SOMAXCONN);
    /* The file of a Unix socket takes this mode, less the umask. */
    fchmod(g_socket_get_fd(socket), 0660);
    if (!g_socket_bind(socket, parsed, TRUE, error) || !g_socket_listen(socket, error))
        return NULL;
    return g_steal_pointer(&socket);
}

static char *describe(GSocket *socket, const char *address, bool tls)
{
    if (g_str_has_prefix(address, UNIX_PREFIX))
        return g_strdup(address);
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    g_autofree char *authority = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(bound));
    return g_strconcat(tls ? "https://" : "http://", authority, NULL);
}

static struct MHD_Daemon *start_daemon(listener_t *self, int fd)
{
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, self->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, self->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END},
    };
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, fd},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS + SPARE_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, self->connections},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)connections_notify, self->connections},
        {self->key ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls},
        {MHD_OPTION_END},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (self->key ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, self, MHD_OPTION_ARRAY, options,
                            MHD_OPTION_END);
}

listener_t *listener_new(const char *address, const char *certificate_file, const char *key_file,
                         faults_t *faults, http_handler_fn *on_head, void *context, err_t *err)
{
    OWNED(listener) *self = g_new0(listener_t, 1);
    self->connections = connections_new(faults);
    self->on_head = on_head;
    self->context = context;
    g_autoptr(GError) error = NULL;
    if (key_file && (!g_file_get_contents(certificate_file, &self->certificate, NULL, &error) ||
                     !g_file_get_contents(key_file, &self->key, NULL, &error))) {
        err_set(err, ERR_NOT_FOUND, "cannot set up TLS: %s", error->message);
        return NULL;
    }
    g_autoptr(GSocket) socket = open_socket(address, &error);
    if (!socket) {
        err_set(err, ERR_SYSTEM, "cannot serve HTTP on %s: %s", address,
                error ? error->message : "it has no address");
        return NULL;
    }
    if (g_str_has_prefix(address, UNIX_PREFIX))
        self->socket_path = g_strdup(address + strlen(UNIX_PREFIX));
    self->url = describe(socket, address, key_file != NULL);
    self->daemon = start_daemon(self, fcntl(g_socket_get_fd(socket), F_DUPFD_CLOEXEC, 0));
    if (!self->daemon) {
        if (key_file)
            err_set(err, ERR_INPUT, "%s and %s are not a PEM certificate and its unencrypted key",
                    certificate_file, key_file);
        else
            err_set(err, ERR_SYSTEM, "cannot serve HTTP on %s", address);
        return NULL;
    }
    self->source = watch_daemon(self->daemon);
    return g_steal_pointer(&self);
}

void listener_destroy(listener_t **self_p)
{
    listener_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    if (self->daemon) {
        /* Sends the replies that are ready. */
        MHD_run(self->daemon);
        g_source_destroy(self->source);
        g_source_unref(self->source);
        MHD_stop_daemon(self->daemon);
    }
    connections_destroy(&self->connections);
    if (self->socket_path)
        unlink(self->socket_path);
    g_free(self->socket_path);
    g_free(self->url);
    g_free(self->certificate);
    g_free(self->key);
    g_free(self);
}

bool listener_is_overrun(const listener_t *self, err_t *err)
{
    if (connections_busy(self->connections) <= MAX_CONNECTIONS)
        return false;
    err_set(err, ERR_UNAVAILABLE,
            "the server has too many connections: %d are in use; retry shortly", MAX_CONNECTIONS);
    return true;
}

const char *listener_url(const listener_t *self)
{
    return self->url;
}
