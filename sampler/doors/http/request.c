#include "sampler/doors/http/request.h"

#include "proto/message.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/stat.h>

typedef enum {
    AT_HEAD,
    DECIDING, /* a handler owes an answer */
    READING,
    REPLYING,
} stage_t;

struct http_request {
    struct MHD_Connection *connection;
    GSource *source;
    const char *method, *path;
    stage_t stage;
    bool suspended;
    bool head_again; /* libmicrohttpd repeats the call during which it was suspended */
    http_handler_fn *handler;
    void *context;
    void *kept;
    GDestroyNotify destroy_kept;

    size_t limit, received;
    GByteArray *body;
    FILE *spool;
    err_t body_err;

    GStrvBuilder *headers; /* names and values in turn */
    struct MHD_Response *response;
    unsigned status;
};

static const unsigned statuses[] = {
    [ERR_USAGE] = MHD_HTTP_BAD_REQUEST,
    [ERR_INPUT] = MHD_HTTP_UNPROCESSABLE_CONTENT,
    [ERR_LIMIT] = MHD_HTTP_CONTENT_TOO_LARGE,
    [ERR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
    [ERR_CONFLICT] = MHD_HTTP_CONFLICT,
    [ERR_DENIED] = MHD_HTTP_FORBIDDEN,
    [ERR_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [ERR_CANCELED] = MHD_HTTP_CONFLICT,
    [ERR_SYSTEM] = MHD_HTTP_INTERNAL_SERVER_ERROR,
};

static const char *const safety_headers[][2] = {
    {"Content-Security-Policy", "default-src 'self'; "
                                "object-src 'none'; base-uri 'none'; form-action 'self'; "
                                "frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

http_request_t *http_request_new(struct MHD_Connection *connection, GSource *source,
                                 const char *method, const char *path, http_handler_fn *on_head,
                                 void *context)
{
    http_request_t *self = g_new(http_request_t, 1);
    *self = (http_request_t){
        .connection = connection,
        .source = source,
        .method = method,
        .path = path,
        .handler = on_head,
        .context = context,
        .body = g_byte_array_new(),
        .headers = g_strv_builder_new(),
    };
    return self;
}

void http_request_free(http_request_t *self)
{
    if (self->kept)
        self->destroy_kept(self->kept);
    if (self->response)
        MHD_destroy_response(self->response);
    g_byte_array_unref(self->body);
    g_strv_builder_unref(self->headers);
    g_free(self);
}

const char *http_method(const http_request_t *self)
{
    return self->method;
}

const char *http_path(const http_request_t *self)
{
    return self->path;
}

const char *http_header(const http_request_t *self, const char *name)
{
    return MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
}

bool http_is_forwarded(const http_request_t *self)
{
    return http_header(self, "Forwarded") || http_header(self, "X-Forwarded-For") ||
           http_header(self, "X-Real-IP");
}

static bool is_loopback(const struct sockaddr *peer)
{
    if (peer->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)peer)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    if (peer->sa_family != AF_INET6)
        return false;
    const struct in6_addr *address = &((const struct sockaddr_in6 *)peer)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

bool http_is_local(const http_request_t *self)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    return info && info->client_addr && is_loopback(info->client_addr) && !http_is_forwarded(self);
}

void http_keep(http_request_t *self, void *data, GDestroyNotify destroy)
{
    g_assert(!self->kept);
    self->kept = data;
    self->destroy_kept = destroy;
}

typedef struct {
    const param_t *const *tables;
    json_t *values;
    err_t *err;
    int rc;
} query_t;

static enum MHD_Result add_query_entry(void *context, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                       const char *name, size_t name_size, const char *value,
                                       size_t value_size)
{
    query_t *query = context;
    const param_t *param = params_find(query->tables, name);
    if (!param || strlen(name) != name_size)
        query->rc = err_set(query->err, ERR_USAGE, "unknown parameter \"%s\"", name);
    else if (value && strlen(value) != value_size)
        query->rc = err_set(query->err, ERR_USAGE, "%s holds a NUL", name);
    else if (!value)
        query->rc = params_add_text(query->values, param, param->kind == PARAM_FLAG ? "true" : "",
                                    name, query->err);
    else
        query->rc = params_add_text(query->values, param, value, name, query->err);
    return query->rc == 0 ? MHD_YES : MHD_NO;
}

int http_query(const http_request_t *self, const param_t *const *tables, json_t *values, err_t *err)
{
    query_t query = {tables, values, err};
    MHD_get_connection_values_n(self->connection, MHD_GET_ARGUMENT_KIND, add_query_entry, &query);
    return query.rc;
}

static void answer(http_request_t *self, stage_t next)
{
    self->stage = next;
    if (!self->suspended)
        return;
    self->suspended = false;
    MHD_resume_connection(self->connection);
    /* On somebody else's loop, libmicrohttpd does not wake itself for this. */
    g_source_set_ready_time(self->source, 0);
}

static void set_too_large(const http_request_t *self, err_t *err)
{
    g_autofree char *limit = g_format_size_full(self->limit, G_FORMAT_SIZE_IEC_UNITS);
    err_set(err, ERR_LIMIT, "the body is larger than the limit of %s", limit);
}

static void set_spool_failure(err_t *err)
{
    err_set(err, ERR_SYSTEM, "cannot keep the upload: %s", g_strerror(errno));
}

void http_read_body(http_request_t *self, size_t limit, FILE *spool, http_handler_fn *on_body,
                    void *context)
{
    const char *declared = http_header(self, MHD_HTTP_HEADER_CONTENT_LENGTH);
    self->limit = limit;
    self->handler = on_body;
    self->context = context;
    self->spool = spool;
    if (declared && g_ascii_strtoull(declared, NULL, 10) > limit) {
        set_too_large(self, &self->body_err);
        http_reply_error(self, &self->body_err);
        return;
    }
    answer(self, READING);
}

static void take_chunk(http_request_t *self, const char *data, size_t size)
{
    self->received += size;
    if (self->received > self->limit)
        set_too_large(self, &self->body_err);
    else if (!self->spool)
        g_byte_array_append(self->body, (const guint8 *)data, (guint)size);
    else if (fwrite(data, 1, size, self->spool) != size)
        set_spool_failure(&self->body_err);
}

static void end_body(http_request_t *self)
{
    if (self->spool && fflush(self->spool) != 0)
        set_spool_failure(&self->body_err);
    self->stage = DECIDING;
    if (self->body_err.code)
        http_reply_error(self, &self->body_err);
    else
        self->handler(self, self->context);
}

enum MHD_Result http_request_advance(http_request_t *self, const char *data, size_t *size)
{
    if (self->stage == AT_HEAD) {
        self->stage = DECIDING;
        self->handler(self, self->context);
        self->head_again = self->stage == DECIDING;
    } else if (self->head_again) {
        self->head_again = false;
    } else if (*size > 0) {
        /* No reply can be sent in the middle of a body. One that is a little too long is read to
         * its end and refused; one that goes on and on is cut off. */
        take_chunk(self, data, *size);
        *size = 0;
        return self->received / 2 > self->limit ? MHD_NO : MHD_YES;
    } else if (self->stage == READING) {
        end_body(self);
    }

    if (self->stage == REPLYING)
        return MHD_queue_response(self->connection, self->status, self->response);
    if (self->stage == DECIDING) {
        self->suspended = true;
        MHD_suspend_connection(self->connection);
    }
    return MHD_YES;
}

json_t *http_body_json(const http_request_t *self, err_t *err)
{
    if (self->body->len == 0)
        return json_object();
    return message_parse_request_json(self->body->data, self->body->len, err);
}

void http_add_header(http_request_t *self, const char *name, const char *value)
{
    g_strv_builder_add_many(self->headers, name, value, NULL);
}

static void reply(http_request_t *self, unsigned status, const char *content_type,
                  struct MHD_Response *response)
{
    g_auto(GStrv) headers = g_strv_builder_end(self->headers);
    for (char **header = headers; *header; header += 2)
        MHD_add_response_header(response, header[0], header[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(safety_headers); i++)
        MHD_add_response_header(response, safety_headers[i][0], safety_headers[i][1]);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    self->status = status;
    self->response = response;
    answer(self, REPLYING);
}

void http_reply_status(http_request_t *self, unsigned status, const json_t *body)
{
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        http_add_header(self, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (status == MHD_HTTP_UNAUTHORIZED)
        http_add_header(self, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    g_autofree char *json = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    char *line = g_strconcat(json, "\n", NULL);
    reply(self, status, "application/json",
          MHD_create_response_from_buffer_with_free_callback(strlen(line), line, g_free));
}

void http_reply_text(http_request_t *self, const char *content_type, const char *text)
{
    reply(self, MHD_HTTP_OK, content_type,
          MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY));
}

void http_reply_json(http_request_t *self, const json_t *body)
{
    http_reply_status(self, MHD_HTTP_OK, body);
}

void http_reply_file(http_request_t *self, const char *content_type, FILE *file)
{
    struct stat status;
    int fd = fstat(fileno(file), &status) == 0 ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0) {
        err_t err;
        err_set(&err, ERR_SYSTEM, "cannot open the download: %s", g_strerror(errno));
        http_reply_error(self, &err);
        return;
    }
    reply(self, MHD_HTTP_OK, content_type,
          MHD_create_response_from_fd64((uint64_t)status.st_size, fd));
}

void http_reply_refusal(http_request_t *self, unsigned status, const err_t *err)
{
    json_auto_t *body = json_pack("{s:{s:s, s:s}}", "error", "code", err_code_name(err->code),
                                  "message", err->message);
    http_reply_status(self, status, body);
}

void http_reply_error(http_request_t *self, const err_t *err)
{
    http_reply_refusal(self, statuses[err->code], err);
}
