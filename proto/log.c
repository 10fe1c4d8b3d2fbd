#include "proto/log.h"

#include <jansson.h>
#include <stdio.h>

static const char *const level_names[] = {"debug", "info", "warning", "error"};

static log_level_t lowest_level(void)
{
    const char *wanted = g_getenv("CARTAL_LOG");
    for (log_level_t level = 0; wanted && level < G_N_ELEMENTS(level_names); level++)
        if (g_str_equal(wanted, level_names[level]))
            return level;
    return LOG_LEVEL_INFO;
}

bool log_is_on(log_level_t level)
{
    return level >= lowest_level();
}

void log_event(log_level_t level, const char *event, const char *fields, ...)
{
    va_list values;
    va_start(values, fields);
    /* Packed at every level, because "o" hands over a reference. */
    json_auto_t *details = json_vpack_ex(NULL, 0, fields, values);
    va_end(values);
    if (!log_is_on(level))
        return;

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    json_auto_t *line =
        json_pack("{s:s, s:s, s:s}", "time", time, "level", level_names[level], "event", event);
    json_object_update_missing(line, details);
    g_autofree char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fprintf(stderr, "%s\n", text);
}
