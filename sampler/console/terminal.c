#include "sampler/console/terminal.h"

#include "sampler/formats/span.h"

#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    FIRST_DRAW_US = 300000,
    REDRAW_US = 100000
};

/* There is one terminal, so there is one bar. */
static struct {
    int64_t next_draw;
    bool visible;
} bar;

char *terminal_escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n' || c == '\t' || c == '\r')
            g_string_append(out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
        else if (character_steers_terminal(c))
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, FALSE);
}

void terminal_note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *shown = terminal_escape(message);
    terminal_end_progress();
    fprintf(stderr, "cartal: %s\n", shown);
}

static void draw_bar(void *context G_GNUC_UNUSED, const char *stage, size_t done, size_t total)
{
    int64_t now = g_get_monotonic_time();
    if (bar.next_draw == 0)
        bar.next_draw = isatty(STDERR_FILENO) ? now + FIRST_DRAW_US : INT64_MAX;
    if (now < bar.next_draw)
        return;
    bar.next_draw = now + REDRAW_US;
    bar.visible = true;
    g_autofree char *shown = terminal_escape(stage);
    if (total == 0) {
        fprintf(stderr, "\r\033[K%s %zu", shown, done);
        return;
    }
    double share = (double)MIN(done, total) / (double)total;
    g_autofree char *filled = g_strnfill((size_t)(share * BAR_WIDTH), '#');
    fprintf(stderr, "\r\033[K%s [%-*s] %3.0f%%", shown, BAR_WIDTH, filled, share * 100);
}

static void print_note(void *context G_GNUC_UNUSED, const char *text)
{
    terminal_note("%s", text);
}

const progress_t terminal_progress = {.report = draw_bar, .note = print_note};

void terminal_end_progress(void)
{
    if (bar.visible)
        fputs("\r\033[K", stderr);
    bar.visible = false;
}
