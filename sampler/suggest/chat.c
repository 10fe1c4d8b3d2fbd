#include "sampler/suggest/chat.h"

#include "proto/params.h"

#include <curl/curl.h>

enum {
    MAX_REPLY_BYTES = 4 << 20,
    CONNECT_SECONDS = 10,
    REPLY_SECONDS = 600, /* a local model may be slow, and have a queue */
    MOST_TRIES = 4,
    MOST_LIMITED_TRIES = 10,
    LONGEST_WAIT_SECONDS = 600,
    FIRST_WAIT_MS = 250,
    POLL_MS = 50,
    MAX_QUOTED = 300,
};

typedef enum {
    WAITING,
    UNDER_WAY,
    DONE
} stage_t;

typedef struct {
    stage_t stage;
    json_t *body;
    CURL *curl; /* while it is under way */
    GString *received;
    int tries;
    chat_reply_t reply;
} exchange_t;

struct chat {
    CURLM *multi;
    char *url, *host, *key;
    struct curl_slist *headers;
    GPtrArray *exchanges;
    int64_t quiet_until; /* monotonic time before which nothing is sent */
    bool omits_temperature, is_ending;
};

/* Caller frees. */
static char *endpoint_path(const char *path)
{
    g_autofree char *root = g_strndup(path, strlen(path) - (size_t)g_str_has_suffix(path, "/"));
    if (g_str_has_suffix(root, "/chat/completions"))
        return g_steal_pointer(&root);
    return g_strconcat(*root ? root : "/v1", "/chat/completions", NULL);
}

chat_t *chat_new(const char *url, const char *key, err_t *err)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    if ((!g_str_equal(scheme, "http") && !g_str_equal(scheme, "https")) || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) || g_uri_get_userinfo(uri)) {
        err_set(err, ERR_USAGE,
                "--llm takes an address such as http://localhost:8080/v1, without a password");
        return NULL;
    }
    OWNED(chat) *self = g_new(chat_t, 1);
    g_autofree char *path = endpoint_path(g_uri_get_path(uri));
    *self = (chat_t){.multi = curl_multi_init(),
                     .url = g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, g_uri_get_host(uri),
                                       g_uri_get_port(uri), path, g_uri_get_query(uri), NULL),
                     .host = g_strdup(g_uri_get_host(uri)),
                     .key = g_strstrip(g_strdup(key ? key : "")),
                     .headers = curl_slist_append(NULL, "Content-Type: application/json"),
                     .exchanges = g_ptr_array_new()};
    for (const char *at = self->key; *at; at++) {
        if (!g_ascii_isprint(*at)) {
            err_set(err, ERR_USAGE, CHAT_KEY_VARIABLE " holds a character that no key has");
            return NULL;
        }
    }
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", self->key, NULL);
    self->headers = curl_slist_append(self->headers, "Expect:");
    if (*self->key)
        self->headers = curl_slist_append(self->headers, authorization);
    return g_steal_pointer(&self);
}

static void hang_up(const chat_t *self, exchange_t *exchange)
{
    if (exchange->curl)
        curl_multi_remove_handle(self->multi, exchange->curl);
    g_clear_pointer(&exchange->curl, curl_easy_cleanup);
}

static void forget(chat_t *self, unsigned i)
{
    g_autofree exchange_t *exchange = g_ptr_array_steal_index(self->exchanges, i);
    hang_up(self, exchange);
    json_decref(exchange->body);
    json_decref(exchange->reply.completion);
    g_string_free(exchange->received, TRUE);
}

void chat_destroy(chat_t **self_p)
{
    g_autofree chat_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    while (self->exchanges->len)
        forget(self, 0);
    g_ptr_array_unref(self->exchanges);
    curl_multi_cleanup(self->multi);
    curl_slist_free_all(self->headers);
    g_free(self->url);
    g_free(self->host);
    g_free(self->key);
}

void chat_start(chat_t *self, json_t *body, const void *tag)
{
    exchange_t *exchange = g_new(exchange_t, 1);
    *exchange = (exchange_t){.body = body, .received = g_string_new(""), .reply.tag = tag};
    g_ptr_array_add(self->exchanges, exchange);
}

size_t chat_pending(const chat_t *self)
{
    return self->exchanges->len;
}

static size_t receive(char *bytes, size_t size G_GNUC_UNUSED, size_t n, void *received)
{
    return g_string_append_len(received, bytes, (gssize)n)->len > MAX_REPLY_BYTES ? 0 : n;
}

static void send_off(const chat_t *self, exchange_t *exchange)
{
    if (self->omits_temperature)
        json_object_del(exchange->body, "temperature");
    g_autofree char *body = json_dumps(exchange->body, JSON_COMPACT);
    CURL *curl = exchange->curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, self->url);
    if (!g_str_has_prefix(self->url, "https:"))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REPLY_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, g_string_truncate(exchange->received, 0));
    curl_easy_setopt(curl, CURLOPT_PRIVATE, exchange);
    curl_multi_add_handle(self->multi, curl);
    exchange->stage = UNDER_WAY;
    exchange->tries++;
}

/* What the server says is wrong. Some quote the key. Caller frees. */
static char *complaint(const chat_t *self, const GString *received, const json_t *reply)
{
    const char *said = params_string(json_object_get(reply, "error"), "message");
    g_autoptr(GString) text = g_string_new(said ? said : received->str);
    if (*self->key)
        g_string_replace(text, self->key, "[key]", 0);
    return g_strstrip(g_utf8_make_valid(text->str, (gssize)MIN(text->len, MAX_QUOTED)));
}

static void describe_refusal(const chat_t *self, long status, const char *said, err_t *failure)
{
    if (status == 401 || status == 403)
        err_set(failure, ERR_DENIED, "%s answered %ld, so check " CHAT_KEY_VARIABLE ": %s",
                self->host, status, said);
    else if (status >= 300 && status < 400)
        err_set(failure, ERR_CONFLICT, "%s redirects, and texts go only to the address given",
                self->host);
    else if (status == 404 || status == 405)
        err_set(failure, ERR_NOT_FOUND, "%s answered %ld, so check --llm and --model: %s",
                self->host, status, said);
    else
        err_set(failure, status == 429 || status == 402 ? ERR_LIMIT : ERR_INPUT,
                "%s answered %ld: %s", self->host, status, said);
}

/* Lets it wait for another try, unless it has had enough or the wait is too long. */
static void try_again(chat_t *self, exchange_t *exchange, int most_tries)
{
    curl_off_t seconds = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RETRY_AFTER, &seconds);
    if (seconds > LONGEST_WAIT_SECONDS) {
        exchange->reply.failure.code = ERR_LIMIT;
        err_prefix(&exchange->reply.failure, "asked to wait %ld seconds", (long)seconds);
        return;
    }
    if (exchange->tries >= most_tries || self->is_ending)
        return;
    int64_t ms = seconds > 0 ? 1000 * seconds : (int64_t)FIRST_WAIT_MS << (exchange->tries - 1);
    self->quiet_until = MAX(self->quiet_until, g_get_monotonic_time() + 1000 * ms);
    exchange->stage = WAITING;
}

static void conclude(chat_t *self, exchange_t *exchange, CURLcode code)
{
    err_t *failure = &exchange->reply.failure;
    exchange->stage = DONE;
    if (code == CURLE_WRITE_ERROR) {
        err_set(failure, ERR_INPUT, "the reply has more than %d MB", MAX_REPLY_BYTES >> 20);
        return;
    }
    if (code != CURLE_OK) {
        bool was_cut = code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING;
        err_set(failure, was_cut ? ERR_INPUT : ERR_UNAVAILABLE, "no answer from %s: %s", self->host,
                curl_easy_strerror(code));
        try_again(self, exchange, MOST_TRIES);
        return;
    }
    long status;
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &status);
    json_auto_t *reply = json_loadb(exchange->received->str, exchange->received->len, 0, NULL);
    if (status == 200) {
        exchange->reply.completion = reply ? g_steal_pointer(&reply) : json_object();
        return;
    }
    g_autofree char *said = complaint(self, exchange->received, reply);
    describe_refusal(self, status, said, failure);
    /* Models that reason take no temperature. */
    if (status == 400 && strstr(said, "temperature") &&
        json_object_get(exchange->body, "temperature")) {
        self->omits_temperature = true;
        try_again(self, exchange, MOST_LIMITED_TRIES);
    } else if (status == 429 || status == 408 || status >= 500) {
        try_again(self, exchange, status == 429 ? MOST_LIMITED_TRIES : MOST_TRIES);
    }
}

/* Returns whether any has ended. */
static bool collect(chat_t *self)
{
    bool any = false;
    int count;
    curl_multi_perform(self->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(self->multi, &count)); any = true) {
        char *exchange;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &exchange);
        conclude(self, (void *)exchange, message->data.result);
        hang_up(self, (void *)exchange);
    }
    return any;
}

void chat_work(chat_t *self)
{
    /* First, so that nothing is sent after a 429 that has arrived. */
    if (collect(self))
        return;
    for (unsigned i = 0; i < self->exchanges->len; i++) {
        exchange_t *exchange = self->exchanges->pdata[i];
        if (exchange->stage == WAITING && g_get_monotonic_time() >= self->quiet_until)
            send_off(self, exchange);
    }
    curl_multi_poll(self->multi, NULL, 0, POLL_MS, NULL);
}

bool chat_take(chat_t *self, chat_reply_t *reply)
{
    for (unsigned i = 0; i < self->exchanges->len; i++) {
        exchange_t *exchange = self->exchanges->pdata[i];
        if (exchange->stage != DONE)
            continue;
        *reply = exchange->reply;
        exchange->reply.completion = NULL;
        forget(self, i);
        return true;
    }
    return false;
}

void chat_wind_down(chat_t *self)
{
    self->is_ending = true;
    for (unsigned i = self->exchanges->len; i-- > 0;)
        if (((exchange_t *)self->exchanges->pdata[i])->stage == WAITING)
            forget(self, i);
}
