/* Downloads from a mock of the hub on loopback. */
#include "tests/support/run.h"
#include "tests/support/tiny_model.h"
#include "tests/unit/encoders/helpers.h"

#include <gio/gio.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define COMMIT "0123456789abcdef0123456789abcdef01234567"
#define CACHED "hf/hub/models--owner--tiny"

/* What goes wrong with the weights. */
typedef enum {
    FAULT_NONE,
    FAULT_FLIPPED_BYTE,
    FAULT_CUT,
    FAULT_STALL,
    FAULT_BUSY,
    FAULT_NO_CHECKSUM,
} fault_t;

/* Like the hub, it serves small files itself and redirects to a store for the weights. */
static struct {
    GSocketListener *listener;
    GCancellable *stop;
    GThread *thread;
    uint16_t hub_port, store_port;
    _Atomic fault_t fault;
    atomic_bool needs_token, store_saw_token;
    bool headers_only;          /* for the request in hand */
    const char *_Atomic hiccup; /* the status of the next `n_hiccups` answers about modules.json */
    atomic_int n_hiccups;
    atomic_int requests, weight_requests;
} mock;

static void reply(GSocket *socket, const char *status, const char *headers, const char *body,
                  size_t size, size_t sent)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %zu\r\n%s\r\n",
                    status, size, headers);
    g_string_append_len(out, body, mock.headers_only ? 0 : (gssize)sent);
    for (gssize at = 0, n = 0; n >= 0 && at < (gssize)out->len; at += n)
        n = g_socket_send(socket, out->str + at, out->len - (size_t)at, NULL, NULL);
}

static void serve_weights(GSocket *socket, char *body, size_t size)
{
    mock.weight_requests++;
    body[size / 2] ^= (char)(mock.fault == FAULT_FLIPPED_BYTE);
    bool partial = mock.fault == FAULT_CUT || mock.fault == FAULT_STALL;
    reply(socket, mock.fault == FAULT_BUSY ? "503 Busy" : "200 OK", "ETag: \"the store's own\"\r\n",
          body, size, mock.fault == FAULT_STALL ? 0 : size >> partial);
    if (mock.fault == FAULT_STALL)
        g_socket_receive(socket, body, 1, NULL, NULL);
}

static void redirect_to_store(GSocket *socket, const char *body, size_t size)
{
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)body, size);
    g_autofree char *headers = g_strdup_printf(
        "X-Repo-Commit: " COMMIT "\r\nX-Linked-ETag: \"%s\"\r\nETag: W/\"of this page\"\r\n"
        "Location: http://127.0.0.1:%u/store\r\n",
        mock.fault == FAULT_NO_CHECKSUM ? "../../escape" : sum, mock.store_port);
    reply(socket, "302 Found", headers, "", 0, 0);
}

static void serve_small_file(GSocket *socket, const char *body, size_t size)
{
    g_autofree char *blob = g_strdup_printf("blob %zu%c%s", size, '\0', body);
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)blob, strlen(blob) + 1 + size);
    g_autofree char *headers =
        g_strdup_printf("X-Repo-Commit: " COMMIT "\r\nETag: W/\"%s\"\r\n", sum);
    /* As a mirror does. */
    reply(socket, "200 OK", mock.headers_only ? headers : "", body, size, size);
}

static void answer(GSocket *socket, const char *request)
{
    mock.requests++;
    mock.headers_only = g_str_has_prefix(request, "HEAD ");
    bool has_token = strstr(request, "Authorization: Bearer hf_Secret\r\n");
    bool at_store = g_str_has_prefix(request, "GET /store ");
    char file[100] = "model.safetensors";
    bool known = at_store || sscanf(request, "%*s /owner/tiny/resolve/%*[^/]/%99s", file) == 1;
    g_autofree char *path = g_build_filename("served", file, NULL), *body = NULL;
    size_t size;
    mock.store_saw_token = mock.store_saw_token || (at_store && has_token);
    if (!known || (mock.needs_token && !has_token && !at_store))
        reply(socket, "401 Unauthorized", "", "", 0, 0);
    else if (g_str_equal(file, "modules.json") && mock.n_hiccups > 0 && mock.n_hiccups--)
        reply(socket, mock.hiccup, "", "", 0, 0);
    else if (!g_file_get_contents(path, &body, &size, NULL))
        reply(socket, "404 Not Found", "X-Error-Code: EntryNotFound\r\n", "", 0, 0);
    else if (at_store)
        serve_weights(socket, body, size);
    else if (g_str_has_suffix(file, ".safetensors"))
        redirect_to_store(socket, body, size);
    else
        serve_small_file(socket, body, size);
}

static void *serve(void *unused)
{
    for (GSocket *socket;
         (socket = g_socket_listener_accept_socket(mock.listener, NULL, mock.stop, NULL));) {
        char request[2048] = "";
        if (g_socket_receive(socket, request, sizeof request - 1, NULL, NULL) > 0)
            answer(socket, request);
        g_object_unref(socket);
    }
    return unused;
}

static uint16_t listen_on_loopback(void)
{
    g_autoptr(GSocketAddress) wanted = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_autoptr(GSocketAddress) bound = NULL;
    ck_assert(g_socket_listener_add_address(mock.listener, wanted, G_SOCKET_TYPE_STREAM,
                                            G_SOCKET_PROTOCOL_TCP, NULL, &bound, NULL));
    return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
}

static void stop_mock(void)
{
    g_cancellable_cancel(mock.stop);
    g_thread_join(mock.thread);
}

static void start_mock(void)
{
    tiny_model_write("served", 1);
    mock.listener = g_socket_listener_new();
    mock.stop = g_cancellable_new();
    mock.hub_port = listen_on_loopback();
    mock.store_port = listen_on_loopback();
    mock.thread = g_thread_new("hub", serve, NULL);
    test_at_end(stop_mock);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "HF_") || g_str_has_prefix(*name, "HUGGINGFACE_"))
            unsetenv(*name);
    setenv("HF_ENDPOINT", test_keep(g_strdup_printf("http://127.0.0.1:%u/", mock.hub_port)), 1);
    setenv("HF_HOME", "hf", 1);
    setenv("no_proxy", "127.0.0.1", 1);
}

static void note_progress(void *context, const char *stage, size_t done, size_t total)
{
    *(bool *)context |= strstr(stage, "model.safetensors") && total > 100 && done == total;
}

TEST(a_model_is_downloaded_once_into_the_standard_layout)
{
    start_mock();
    bool saw_end = false;
    err_t err = {0};
    OWNED(encoder) *encoder =
        encoder_open("owner/tiny", &(progress_t){note_progress, &saw_end}, &err);
    ck_assert_msg(encoder && saw_end, "%s", err.message);
    ck_assert_str_eq(encoder_identity(encoder), identity_of("served"));
    ck_assert_str_eq(read_file(CACHED "/refs/main"), COMMIT);
    run_ok("cmp served/model.safetensors " CACHED
           "/blobs/$(sha256sum < served/model.safetensors | cut -c-64) && "
           "diff -r served " CACHED "/snapshots/" COMMIT);

    int requests = mock.requests;
    identity_of("owner/tiny");
    identity_of("owner/tiny@" COMMIT ":int8");
    ck_assert_int_eq(mock.requests, requests);
    run_ok("rm " CACHED "/blobs/*");
    ck_assert_str_eq(identity_of("owner/tiny"), encoder_identity(encoder));
}

PROPERTY_TEST(a_failed_download_leaves_nothing_and_can_be_repeated, FAULT_NO_CHECKSUM)
{
    const char *messages[] = {
        [FAULT_FLIPPED_BYTE] = "model.safetensors arrived damaged",
        [FAULT_CUT] = "cannot download http://127.0.0.1",
        [FAULT_STALL] = "too slow",
        [FAULT_BUSY] = "HTTP 503 for model.safetensors",
        [FAULT_NO_CHECKSUM] = "came without the hub's commit and checksum",
    };
    start_mock();
    identity_of("owner/tiny");
    run_ok("rm $(find hf -type f -size +50k)");
    mock.fault = (fault_t)seed + 1;
    if (mock.fault == FAULT_STALL)
        setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1", 1);
    assert_contains(refusal("owner/tiny"), messages[mock.fault]);
    ck_assert_str_eq(run_ok("find hf -type f -size +50k").out, "");
    mock.fault = FAULT_NONE;
    unsetenv("HF_HUB_DOWNLOAD_TIMEOUT");
    ck_assert_str_eq(identity_of("owner/tiny"), identity_of("served"));
}

TEST(an_unsupported_model_is_refused_before_its_weights)
{
    start_mock();
    tiny_model_edit("served/modules.json", "Normalize", "Dense");
    assert_contains(refusal("owner/tiny"), "is not supported");
    ck_assert_int_eq(mock.weight_requests, 0);
}

TEST(a_token_goes_to_the_hub_and_not_to_the_store)
{
    start_mock();
    mock.needs_token = true;
    assert_contains(refusal("tiny"), "no sentence-transformers/tiny at revision main");
    assert_contains(refusal("owner/tiny"), "set HF_TOKEN");
    write_file("hf/token", "hf_Secret\n");
    identity_of("owner/tiny");
    setenv("HF_HOME", "elsewhere", 1);
    setenv("HF_TOKEN", "hf_Secret", 1);
    identity_of("owner/tiny");
    ck_assert(mock.weight_requests == 2 && !mock.store_saw_token);
}

TEST(offline_uses_the_cache_alone)
{
    start_mock();
    setenv("HF_HUB_CACHE", "cache", 1);
    const char *identity = identity_of("owner/tiny");
    run_ok("rm -r cache/models--owner--tiny/.no_exist");
    mock.requests = 0;
    setenv("HF_HUB_OFFLINE", "1", 1);
    ck_assert_str_eq(identity_of("owner/tiny"), identity);
    assert_contains(refusal("owner/other"), "HF_HUB_OFFLINE is set");
    run_ok("rm cache/models--owner--tiny/snapshots/*/modules.json");
    assert_contains(refusal("owner/tiny"), "whether the model has a modules.json");
    ck_assert_int_eq(mock.requests, 0);
}

PROPERTY_TEST(a_passing_failure_is_tried_again, 3)
{
    start_mock();
    mock.hiccup = (const char *[]){"404 Not Found", "429 Slow down", "502 Bad gateway"}[seed];
    mock.n_hiccups = 1;
    ck_assert_str_eq(identity_of("owner/tiny"), identity_of("served"));
}

TEST(only_the_hubs_own_word_on_a_missing_file_is_kept)
{
    start_mock();
    mock.hiccup = "404 Not Found";
    mock.n_hiccups = 100;
    ck_assert_str_ne(identity_of("owner/tiny"), identity_of("served"));
    mock.n_hiccups = 0;
    ck_assert_str_eq(identity_of("owner/tiny"), identity_of("served"));
}

TEST(a_model_that_cuts_its_vectors_short_is_refused)
{
    tiny_model_write("served", 1);
    write_file("served/config_sentence_transformers.json", "{\"truncate_dim\": 8}");
    assert_contains(refusal("served"), "truncate_dim is not supported");
}

TEST(an_unwritable_cache_is_named)
{
    start_mock();
    write_file("hf", "a file");
    assert_contains(refusal("owner/tiny"), "HF_HOME moves the cache");
}

static void *open_tiny(void *err)
{
    return encoder_open("owner/tiny", NULL, err);
}

TEST(workers_that_start_together_share_one_download)
{
    start_mock();
    err_t errors[3] = {0};
    GThread *threads[3];
    for (size_t i = 0; i < 3; i++)
        threads[i] = g_thread_new("worker", open_tiny, &errors[i]);
    for (size_t i = 0; i < 3; i++) {
        OWNED(encoder) *encoder = g_thread_join(threads[i]);
        ck_assert_msg(encoder, "%s", errors[i].message);
    }
    ck_assert_int_eq(mock.weight_requests, 1);
}
