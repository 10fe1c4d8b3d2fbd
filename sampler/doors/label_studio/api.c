#include "sampler/doors/label_studio/api.h"

#include <curl/curl.h>

enum {
    MAX_REPLY_BYTES = 256 << 20,
    CONNECT_SECONDS = 10,
    REPLY_SECONDS = 120,
    MAX_QUOTED = 300,
};

struct ls_api {
    CURL *curl;
    char *url, *key;
    char *authorization; /* the header, or NULL until the key has been exchanged */
    int64_t time;
};

ls_api_t *ls_api_new(const char *url, const char *key)
{
    ls_api_t *self = g_new0(ls_api_t, 1);
    self->curl = curl_easy_init();
    self->url = g_strndup(url, strlen(url) - (size_t)g_str_has_suffix(url, "/"));
    self->key = g_strstrip(g_strdup(key));
    return self;
}

void ls_api_destroy(ls_api_t **self_p)
{
    g_autofree ls_api_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    curl_easy_cleanup(self->curl);
    g_free(self->url);
    g_free(self->key);
    g_free(self->authorization);
}

int64_t ls_api_time(const ls_api_t *self)
{
    return self->time;
}

static size_t take_reply(char *bytes, size_t size G_GNUC_UNUSED, size_t n, void *reply)
{
    return g_string_append_len(reply, bytes, (gssize)n)->len > MAX_REPLY_BYTES ? 0 : n;
}

static CURLcode perform(ls_api_t *self, const char *method, const char *url, const json_t *body,
                        GString *reply)
{
    g_autofree char *sent = body ? json_dumps(body, JSON_COMPACT) : NULL;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (self->authorization)
        headers = curl_slist_append(headers, self->authorization);
    curl_easy_reset(self->curl);
    curl_easy_setopt(self->curl, CURLOPT_URL, url);
    curl_easy_setopt(self->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(self->curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(self->curl, CURLOPT_TIMEOUT, (long)REPLY_SECONDS);
    curl_easy_setopt(self->curl, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(self->curl, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(self->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(self->curl, CURLOPT_CUSTOMREQUEST, method);
    if (sent)
        curl_easy_setopt(self->curl, CURLOPT_POSTFIELDS, sent);
    CURLcode code = curl_easy_perform(self->curl);
    curl_slist_free_all(headers);
    return code;
}

static err_code_t code_of_status(long status)
{
    if (status == 401 || status == 403)
        return ERR_DENIED;
    if (status == 404)
        return ERR_NOT_FOUND;
    return status >= 500 || status == 429 ? ERR_UNAVAILABLE : ERR_INPUT;
}

static json_t *exchange(ls_api_t *self, const char *method, const char *path, const json_t *body,
                        err_t *err)
{
    g_autofree char *url = g_strconcat(self->url, path, NULL);
    g_autoptr(GString) reply = g_string_new(NULL);
    CURLcode code = perform(self, method, url, body, reply);
    if (code != CURLE_OK) {
        err_set(err, ERR_UNAVAILABLE, "cannot reach Label Studio at %s: %s", self->url,
                curl_easy_strerror(code));
        return NULL;
    }
    long status;
    struct curl_header *date;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &status);
    if (curl_easy_header(self->curl, "Date", 0, CURLH_HEADER, -1, &date) == CURLHE_OK)
        self->time = MAX(0, curl_getdate(date->value, NULL));

    json_auto_t *result = json_loadb(reply->str, reply->len, JSON_ALLOW_NUL, NULL);
    if (result && status / 100 == 2)
        return g_steal_pointer(&result);
    const json_t *invalid = json_object_get(result, "validation_errors");
    g_autofree char *detail =
        json_dumps(invalid ? invalid : json_object_get(result, "detail"), JSON_ENCODE_ANY);
    err_set(err, code_of_status(status), "Label Studio answered %ld to %.*s: %.*s", status,
            (int)strcspn(url, "?"), url, MAX_QUOTED, detail ? detail : "is that its address?");
    return NULL;
}

/* A personal access token is a JSON Web Token, which buys access for a few minutes at a time. */
static int authorize(ls_api_t *self, err_t *err)
{
    g_clear_pointer(&self->authorization, g_free);
    if (!strchr(self->key, '.')) {
        self->authorization = g_strconcat("Authorization: Token ", self->key, NULL);
        return 0;
    }
    json_auto_t *request = json_pack("{s:s}", "refresh", self->key);
    json_auto_t *reply = exchange(self, "POST", "/api/token/refresh/", request, err);
    if (!reply)
        return -1;
    self->authorization = g_strconcat("Authorization: Bearer ",
                                      json_string_value(json_object_get(reply, "access")), NULL);
    return 0;
}

static json_t *call(ls_api_t *self, const char *method, const char *path, json_t *body, err_t *err)
{
    json_auto_t *owned = body;
    if (self->authorization) {
        json_t *result = exchange(self, method, path, owned, err);
        if (result || err->code != ERR_DENIED)
            return result;
    }
    return authorize(self, err) < 0 ? NULL : exchange(self, method, path, owned, err);
}

json_t *ls_api_call(ls_api_t *self, const char *path, json_t *body, err_t *err)
{
    return call(self, body ? "POST" : "GET", path, body, err);
}

json_t *ls_api_project(ls_api_t *self, int64_t ls_project, json_t *changes, err_t *err)
{
    g_autofree char *path = g_strdup_printf("/api/projects/%" G_GINT64_FORMAT "/", ls_project);
    return call(self, changes ? "PATCH" : "GET", path, changes, err);
}

json_t *ls_api_filter(const char *column, const char *type, const char *test, json_t *value)
{
    return json_pack("{s:s+, s:s, s:s, s:o}", "filter", "filter:tasks:", column, "type", type,
                     "operator", test, "value", value);
}

/* Label Studio's export would do, but it leaves a file on the server each time. */
json_t *ls_api_tasks(ls_api_t *self, int64_t ls_project, json_t *filters, int n, err_t *err)
{
    json_auto_t *query = json_pack("{s:{s:s, s:o}, s:[s]}", "filters", "conjunction", "and",
                                   "items", filters, "ordering", "tasks:id");
    g_autofree char *text = json_dumps(query, JSON_COMPACT);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    g_autofree char *path = g_strdup_printf("/api/tasks/?project=%" G_GINT64_FORMAT
                                            "&fields=all&resolve_uri=false&page_size=%d&query=%s",
                                            ls_project, n, escaped);
    return ls_api_call(self, path, NULL, err);
}
