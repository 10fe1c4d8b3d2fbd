/* Structured logs: one JSON object a line on stderr, from any thread.
 *
 * Log names, counts and times. Never log a text, a label, a token or a request's body. */
#pragma once

#include "cartography/base/base.h"

typedef enum {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR,
} log_level_t;

bool log_is_on(log_level_t level);

/* `fields` and what follows it make an object, as for json_pack:
 *
 *     log_event(LOG_LEVEL_INFO, "round_done", "{s:s, s:i}", "project", name, "round", 3);
 *
 * CARTAL_LOG names the lowest level that is written; the default is "info". */
void log_event(log_level_t level, const char *event, const char *fields, ...);
