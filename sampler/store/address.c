#include "sampler/store/address.h"

#include <gio/gio.h>

static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Of [[USER]:]PASSWORD, up to `end`. */
static bool parse_login(login_t *login, const char *text, const char *end)
{
    const char *colon = memchr(text, ':', (size_t)(end - text));
    if (colon && colon > text)
        login->user = g_uri_unescape_segment(text, colon, NULL);
    login->password = g_uri_unescape_segment(colon ? colon + 1 : text, end, NULL);
    return login->password != NULL;
}

/* Returns the rest of the URL. */
static const char *parse_credentials(address_t *self, const char *text)
{
    const char *at = strrchr(text, '@');
    if (!at)
        return text;
    return parse_login(&self->login, text, at) ? at + 1 : NULL;
}

static bool parse_network(address_t *self, const char *text, bool sentinel)
{
    text = parse_credentials(self, text);
    if (!text || !*text)
        return false;
    g_auto(GStrv) parts = g_strsplit(text, "/", sentinel ? 3 : 2);
    self->hosts = g_strsplit(parts[0], ",", -1);
    if (!self->hosts[0] || (!sentinel && self->hosts[1]))
        return false;
    for (char **host = self->hosts; *host; host++) {
        g_autoptr(GSocketConnectable) parsed = g_network_address_parse(*host, 1, NULL);
        if (!parsed || !**host)
            return false;
    }
    if (sentinel && !(parts[1] && *parts[1]))
        return false;
    self->master = sentinel ? g_strdup(parts[1]) : NULL;
    const char *digits = parts[sentinel ? 2 : 1];
    guint64 database = 0;
    if (digits && *digits && !g_ascii_string_to_unsigned(digits, 10, 0, INT_MAX, &database, NULL))
        return false;
    self->database = (int)database;
    return true;
}

static bool parse_sentinels(address_t *self, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "?sentinel_auth=", 2);
    if (!parts[0] ||
        (parts[1] && !parse_login(&self->sentinel_login, parts[1], strchr(parts[1], 0))))
        return false;
    return parse_network(self, parts[0], true);
}

address_t *address_parse(const char *url, err_t *err)
{
    OWNED(address) *self = g_new0(address_t, 1);
    const char *rest;
    bool valid = false;
    if ((rest = after(url, "unix://"))) {
        self->path = g_uri_unescape_string(rest, NULL);
        valid = self->path && *rest;
    } else if ((rest = after(url, "redis://"))) {
        valid = parse_network(self, rest, false);
    } else if ((rest = after(url, "redis+sentinel://"))) {
        valid = parse_sentinels(self, rest);
    } else if (after(url, "rediss://")) {
        err_set(err, ERR_USAGE,
                "cartal cannot speak TLS to Redis; use a tunnel such as stunnel, as "
                "docs/durability.md shows");
        return NULL;
    }
    if (valid)
        return g_steal_pointer(&self);
    err_set(err, ERR_USAGE,
            "a Redis URL is redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], unix://PATH or "
            "redis+sentinel://[[USER]:PASSWORD@]HOST:PORT[,HOST:PORT...]/MASTER[/DB]"
            "[?sentinel_auth=[USER:]PASSWORD]");
    return NULL;
}

void address_destroy(address_t **self_p)
{
    address_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->path);
    g_strfreev(self->hosts);
    g_free(self->master);
    g_free(self->login.user);
    g_free(self->login.password);
    g_free(self->sentinel_login.user);
    g_free(self->sentinel_login.password);
    g_free(self);
}
