#include "sampler/doors/http/credentials.h"

#include "sampler/service/access/address.h"

/* What follows the scheme, or NULL where the header has another. */
static const char *after_scheme(const char *header, const char *scheme)
{
    size_t length = strlen(scheme);
    if (g_ascii_strncasecmp(header, scheme, length) != 0 || header[length] != ' ')
        return NULL;
    return header + length + strspn(header + length, " ");
}

static char *basic_password(const char *encoded)
{
    gsize size;
    g_autofree char *pair = (char *)g_base64_decode(encoded, &size);
    const char *colon = size ? memchr(pair, ':', size) : NULL;
    return colon ? g_strndup(colon + 1, (size_t)(pair + size - colon - 1)) : NULL;
}

int http_token(const http_request_t *request, char **token, err_t *err)
{
    const char *header = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    *token = NULL;
    if (!header)
        return 0;
    const char *basic = after_scheme(header, "Basic");
    *token = basic ? basic_password(basic) : g_strdup(after_scheme(header, "Bearer"));
    return *token ? 0
                  : err_set(err, ERR_DENIED, "send the token as \"Authorization: Bearer TOKEN\"");
}

static bool is_origin_of(const char *origin, const char *host)
{
    const char *authority = strstr(origin, "://");
    return host && authority && g_ascii_strcasecmp(authority + strlen("://"), host) == 0;
}

int http_check_site(const http_request_t *request, err_t *err)
{
    /* A page can point its own name at 127.0.0.1, and is then of the same origin as we are. Only
     * the Host header gives that away. */
    const char *host = http_header(request, MHD_HTTP_HEADER_HOST);
    if (host && !address_is_loopback(host))
        return err_set(err, ERR_DENIED, "a request to the host \"%s\" needs a token", host);

    const char *origin = http_header(request, "Origin");
    if (origin && !is_origin_of(origin, host))
        return err_set(err, ERR_DENIED, "a request from the origin \"%s\" needs a token", origin);

    /* A proxy may have changed Host to ours, though its caller is on another machine. */
    if (http_is_forwarded(request))
        return err_set(err, ERR_DENIED, "a request through a proxy needs a token");

    /* Browsers leave Origin out of a GET for an image or a script. */
    const char *site = http_header(request, "Sec-Fetch-Site");
    if (site && !g_str_equal(site, "same-origin") && !g_str_equal(site, "none"))
        return err_set(err, ERR_DENIED, "a request from another site's page needs a token");
    return 0;
}
