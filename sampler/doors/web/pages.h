/* A static page that the binary carries. Served to anyone, under a Content-Security-Policy that
 * allows no inline script or style and nothing from another origin. */
#pragma once

typedef struct {
    const char *path; /* "/" or "/app.js" */
    const char *content_type;
    const char *body; /* text, ended by a NUL */
} http_page_t;

/* Ended by {0}. */
extern const http_page_t web_pages[];
