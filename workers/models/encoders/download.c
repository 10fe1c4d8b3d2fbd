#include "workers/models/encoders/download.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const curl_off_t MAX_BYTES = (curl_off_t)16 << 30;

/* libcurl and the 30 libraries behind it take milliseconds to load, which every command would pay
 * if they were linked. */
typedef struct {
    __typeof__(curl_easy_init) *init;
    __typeof__(curl_easy_setopt) *set;
    __typeof__(curl_easy_perform) *perform;
    __typeof__(curl_easy_getinfo) *get;
    __typeof__(curl_easy_cleanup) *cleanup;
    __typeof__(curl_easy_strerror) *describe;
} curl_api_t;

typedef struct {
    const download_request_t *request;
    download_reply_t *reply;
    FILE *file;
    curl_off_t received;
    int write_errno;
    bool has_linked_etag;
} transfer_t;

static int load_curl(curl_api_t *curl, err_t *err)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return err_set(err, ERR_SYSTEM, "downloads need libcurl: %s", dlerror());
    *curl = (curl_api_t){
        dlsym(library, "curl_easy_init"),    dlsym(library, "curl_easy_setopt"),
        dlsym(library, "curl_easy_perform"), dlsym(library, "curl_easy_getinfo"),
        dlsym(library, "curl_easy_cleanup"), dlsym(library, "curl_easy_strerror"),
    };
    return 0;
}

static void keep_header(char *field, size_t size, char *value)
{
    value += g_str_has_prefix(value, "w/") ? 2 : 0;
    if (g_strlcpy(field, g_strstrip(g_strdelimit(value, "\"", ' ')), size) >= size)
        field[0] = '\0';
}

static bool is_described(const download_reply_t *reply)
{
    return reply->commit[0] && reply->etag[0];
}

/* Ends the transfer after the hub's own answer, since a store's checksum is of another kind. */
static size_t on_header(char *bytes, size_t size G_GNUC_UNUSED, size_t n, void *context)
{
    transfer_t *transfer = context;
    download_reply_t *reply = transfer->reply;
    g_autofree char *name = g_ascii_strdown(bytes, (gssize)n);
    char *value = strchr(name, ':');
    if (!value)
        return is_described(reply) ? 0 : n;
    *value++ = '\0';
    g_strstrip(value);
    bool is_linked_etag = g_str_equal(name, "x-linked-etag");
    if (g_str_equal(name, "x-error-code"))
        reply->no_such_entry = g_str_equal(value, "entrynotfound");
    else if (g_str_equal(name, "retry-after"))
        reply->retry_after = strtol(value, NULL, 10);
    else if (g_str_equal(name, "x-repo-commit"))
        keep_header(reply->commit, sizeof reply->commit, value);
    else if (is_linked_etag || (g_str_equal(name, "etag") && !transfer->has_linked_etag))
        keep_header(reply->etag, sizeof reply->etag, value);
    transfer->has_linked_etag |= is_linked_etag;
    return n;
}

static size_t on_body(char *bytes, size_t size G_GNUC_UNUSED, size_t n, void *context)
{
    transfer_t *transfer = context;
    transfer->received += (curl_off_t)n;
    if (transfer->received > MAX_BYTES)
        transfer->write_errno = EFBIG;
    else if (fwrite(bytes, 1, n, transfer->file) != n)
        transfer->write_errno = errno;
    return transfer->write_errno ? 0 : n;
}

static int on_progress(void *context, curl_off_t total, curl_off_t done,
                       curl_off_t upload_total G_GNUC_UNUSED, curl_off_t uploaded G_GNUC_UNUSED)
{
    const download_request_t *request = context;
    progress_report(request->progress, request->stage, (size_t)done / 1000, (size_t)total / 1000);
    return 0;
}

static void set_options(const curl_api_t *curl, CURL *handle, transfer_t *transfer)
{
    const download_request_t *request = transfer->request;
    curl->set(handle, CURLOPT_URL, request->url);
    curl->set(handle, CURLOPT_USERAGENT, "cartal/" CARTAL_VERSION);
    curl->set(handle, CURLOPT_NOSIGNAL, 1L);
    curl->set(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl->set(handle, CURLOPT_MAXREDIRS, 10L);
    curl->set(handle, CURLOPT_MAXFILESIZE_LARGE, MAX_BYTES);
    curl->set(handle, CURLOPT_CONNECTTIMEOUT, request->stall_seconds);
    curl->set(handle, CURLOPT_LOW_SPEED_TIME, request->stall_seconds);
    curl->set(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl->set(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl->set(handle, CURLOPT_WRITEDATA, transfer);
    curl->set(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl->set(handle, CURLOPT_XFERINFODATA, request);
    curl->set(handle, CURLOPT_NOPROGRESS, 0L);
    if (request->token) {
        curl->set(handle, CURLOPT_HTTPAUTH, (long)CURLAUTH_BEARER);
        curl->set(handle, CURLOPT_XOAUTH2_BEARER, request->token);
    }
    const char *certificates = getenv("SSL_CERT_FILE") ?: getenv("REQUESTS_CA_BUNDLE");
    if (certificates && *certificates)
        curl->set(handle, CURLOPT_CAINFO, certificates);
}

/* HEAD and then GET, as Python's client asks: mirrors give the checksum only to the first. */
static CURLcode describe_and_get(const curl_api_t *curl, CURL *handle, transfer_t *transfer)
{
    curl->set(handle, CURLOPT_NOBODY, 1L);
    curl->set(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl->set(handle, CURLOPT_HEADERDATA, transfer);
    CURLcode code = curl->perform(handle);
    if (code != CURLE_OK && !is_described(transfer->reply))
        return code;
    curl->get(handle, CURLINFO_RESPONSE_CODE, &transfer->reply->status);
    if (transfer->reply->status >= 400)
        return CURLE_OK;
    curl->set(handle, CURLOPT_HTTPGET, 1L);
    curl->set(handle, CURLOPT_HEADERFUNCTION, NULL);
    curl->set(handle, CURLOPT_HEADERDATA, NULL);
    return curl->perform(handle);
}

int download(const download_request_t *request, const char *path, download_reply_t *reply,
             err_t *err)
{
    *reply = (download_reply_t){0};
    curl_api_t curl = {0};
    if (load_curl(&curl, err))
        return -1;
    transfer_t transfer = {.request = request, .reply = reply, .file = fopen(path, "wbe")};
    if (!transfer.file)
        return err_set(err, ERR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    char detail[CURL_ERROR_SIZE] = "";
    CURL *handle = curl.init();
    set_options(&curl, handle, &transfer);
    curl.set(handle, CURLOPT_ERRORBUFFER, detail);
    CURLcode code = describe_and_get(&curl, handle, &transfer);
    curl.get(handle, CURLINFO_RESPONSE_CODE, &reply->status);
    curl.cleanup(handle);
    if (fclose(transfer.file) != 0)
        transfer.write_errno = errno;
    if (transfer.write_errno)
        return err_set(err, ERR_SYSTEM, "cannot write %s: %s", path,
                       g_strerror(transfer.write_errno));
    if (code != CURLE_OK)
        return err_set(err, ERR_UNAVAILABLE, "cannot download %s: %s", request->url,
                       *detail ? detail : curl.describe(code));
    return 0;
}
