#include "cartography/base/err.h"

#include <glib.h>

static const char *const code_names[] = {
    [ERR_NONE] = "none",           [ERR_USAGE] = "usage",
    [ERR_INPUT] = "input",         [ERR_LIMIT] = "limit",
    [ERR_NOT_FOUND] = "not_found", [ERR_CONFLICT] = "conflict",
    [ERR_DENIED] = "denied",       [ERR_UNAVAILABLE] = "unavailable",
    [ERR_CANCELED] = "canceled",   [ERR_SYSTEM] = "system",
};

/* Messages quote users' bytes and travel as JSON, so they must be valid UTF-8 even when cut. */
static void store_message(err_t *err, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    const char *end;
    g_strlcpy(err->message, valid, sizeof err->message);
    g_utf8_validate(err->message, -1, &end);
    err->message[end - err->message] = '\0';
}

int(err_set)(err_t *err, err_code_t code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    err->code = code;
    store_message(err, message);
    return -1;
}

int(err_prefix)(err_t *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *context = g_strdup_vprintf(format, args);
    va_end(args);
    return err_set(err, err->code, "%s: %s", context, err->message);
}

const char *err_code_name(err_code_t code)
{
    return code_names[code];
}

err_code_t err_code_parse(const char *name)
{
    for (size_t code = ERR_USAGE; code < G_N_ELEMENTS(code_names); code++)
        if (g_strcmp0(name, code_names[code]) == 0)
            return (err_code_t)code;
    return ERR_SYSTEM;
}
