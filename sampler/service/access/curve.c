#include "sampler/service/access/curve.h"

#include "proto/log.h"
#include "sampler/formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zmq.h>

enum {
    KEY_BYTES = 32,
    KEY_CHARS = 40,
    MAX_KEY_FILE = 1 << 20,
};

/* A key's line is its kind, the key and perhaps a comment. Z85 has "#" among its digits, and the
 * kind keeps a secret from being sent where a public key belongs. */
#define PUBLIC "curve-public"
#define SECRET "curve-secret"

/* The frames of a request, by RFC 27. */
enum {
    ZAP_VERSION,
    ZAP_REQUEST_ID,
    ZAP_DOMAIN,
    ZAP_ADDRESS,
    ZAP_IDENTITY,
    ZAP_MECHANISM,
    ZAP_KEY,
    ZAP_FRAMES,
};

struct curve_gate {
    void *zmq_context, *socket;
    char *allow_file;
    GThread *thread;
};

static int create_key_file(const char *path, mode_t mode, const char *kind, const char *key,
                           err_t *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return file_error(err, "create", path);
    int rc = dprintf(fd, "%s %s\n", kind, key) < 0 ? file_error(err, "write", path) : 0;
    close(fd);
    return rc;
}

char *curve_generate(const char *path, err_t *err)
{
    char public[KEY_CHARS + 1], secret[KEY_CHARS + 1];
    g_autofree char *public_path = g_strconcat(path, ".pub", NULL);
    if (zmq_curve_keypair(public, secret) < 0) {
        err_set(err, ERR_SYSTEM, "this libzmq was built without CURVE");
        return NULL;
    }
    if (create_key_file(path, 0600, SECRET, secret, err) < 0)
        return NULL;
    if (create_key_file(public_path, 0644, PUBLIC, public, err) < 0) {
        unlink(path);
        return NULL;
    }
    return g_strconcat(PUBLIC " ", public, NULL);
}

static char *parse_key(const char *line, const char *kind)
{
    char found[16], key[KEY_CHARS + 2];
    uint8_t bytes[KEY_BYTES];
    bool valid = sscanf(line, "%15s %41s", found, key) == 2 && g_str_equal(found, kind) &&
                 strlen(key) == KEY_CHARS && zmq_z85_decode(bytes, key);
    return valid ? g_strdup(key) : NULL;
}

static GStrv read_keys(const char *path, const char *kind, err_t *err)
{
    g_autofree char *text = file_read_text(path, NULL, MAX_KEY_FILE, err);
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_regex_split_simple("\\R", text, 0, 0);
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    for (size_t i = 0; lines[i]; i++) {
        const char *line = g_strstrip(lines[i]);
        if (!*line || *line == '#')
            continue;
        g_autofree char *key = parse_key(line, kind);
        if (!key) {
            err_set(err, ERR_INPUT, "%s:%zu: expected \"%s\" and a key, as `cartal keygen` writes",
                    path, i + 1, kind);
            return NULL;
        }
        g_strv_builder_add(keys, key);
    }
    return g_strv_builder_end(keys);
}

static char *read_one_key(const char *path, const char *kind, err_t *err)
{
    g_auto(GStrv) keys = read_keys(path, kind, err);
    if (keys && g_strv_length(keys) == 1)
        return g_strdup(keys[0]);
    if (keys)
        err_set(err, ERR_INPUT, "%s must hold one key, not %u", path, g_strv_length(keys));
    return NULL;
}

char *curve_read_secret(const char *path, err_t *err)
{
    return read_one_key(path, SECRET, err);
}

char *curve_read_public(const char *path, err_t *err)
{
    return read_one_key(path, PUBLIC, err);
}

static bool is_allowed(const curve_gate_t *self, const char *key)
{
    err_t err;
    g_auto(GStrv) allowed = read_keys(self->allow_file, PUBLIC, &err);
    if (!allowed)
        log_event(LOG_LEVEL_ERROR, "allow_list_unreadable", "{s:s}", "error", err.message);
    return allowed && g_strv_contains((const char *const *)allowed, key);
}

/* Fails once the context is shut down. The requests come from libzmq, never from a peer. */
static int answer_request(curve_gate_t *self)
{
    char frames[ZAP_FRAMES + 1][256] = {0};
    int more = 1;
    size_t more_size = sizeof more;
    for (size_t n = 0; more; n = MIN(n + 1, ZAP_FRAMES)) {
        while (zmq_recv(self->socket, frames[n], sizeof frames[n] - 1, 0) < 0)
            if (errno != EINTR)
                return -1;
        if (zmq_getsockopt(self->socket, ZMQ_RCVMORE, &more, &more_size) < 0)
            return -1;
    }

    char key[KEY_CHARS + 1];
    zmq_z85_encode(key, (const uint8_t *)frames[ZAP_KEY], KEY_BYTES);
    bool allowed = g_str_equal(frames[ZAP_MECHANISM], "CURVE") && is_allowed(self, key);
    if (!allowed)
        log_event(LOG_LEVEL_WARNING, "peer_refused", "{s:s, s:s}", "address", frames[ZAP_ADDRESS],
                  "public_key", key);

    const char *reply[] = {"1.0", frames[ZAP_REQUEST_ID], allowed ? "200" : "400", "", key, ""};
    for (size_t i = 0; i < G_N_ELEMENTS(reply); i++) {
        int flags = i + 1 < G_N_ELEMENTS(reply) ? ZMQ_SNDMORE : 0;
        if (zmq_send(self->socket, reply[i], strlen(reply[i]), flags) < 0)
            return -1;
    }
    return 0;
}

static void *answer_requests(void *gate)
{
    while (answer_request(gate) == 0)
        ;
    return NULL;
}

curve_gate_t *curve_gate_new(void *zmq_context, void *socket, const char *key_file,
                             const char *allow_file, err_t *err)
{
    g_autofree char *secret = curve_read_secret(key_file, err);
    g_auto(GStrv) allowed = secret ? read_keys(allow_file, PUBLIC, err) : NULL;
    if (!allowed)
        return NULL;

    const int yes = 1, no_linger = 0;
    void *zap = zmq_socket(zmq_context, ZMQ_REP);
    if (zmq_setsockopt(zap, ZMQ_LINGER, &no_linger, sizeof no_linger) < 0 ||
        zmq_bind(zap, "inproc://zeromq.zap.01") < 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &yes, sizeof yes) < 0 ||
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, secret, KEY_CHARS + 1) < 0) {
        err_set(err, ERR_SYSTEM, "cannot set up CURVE: %s", zmq_strerror(errno));
        zmq_close(zap);
        return NULL;
    }
    curve_gate_t *self = g_new(curve_gate_t, 1);
    *self = (curve_gate_t){zmq_context, zap, g_strdup(allow_file)};
    self->thread = g_thread_new("zap", answer_requests, self);
    return self;
}

void curve_gate_destroy(curve_gate_t **self_p)
{
    curve_gate_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    zmq_ctx_shutdown(self->zmq_context);
    g_thread_join(self->thread);
    zmq_close(self->socket);
    g_free(self->allow_file);
    g_free(self);
}
