#include "sampler/formats/input.h"

#include "sampler/formats/limits.h"

enum {
    BLOCK = 1 << 17,
    UTF8_MAX = 4, /* bytes in a character */
};

int input_locate(const char *name, size_t line, err_t *err)
{
    return err_prefix(err, "%s, line %zu", name, line);
}

static int open_converters(input_t *self, err_t *err)
{
    UErrorCode status = U_ZERO_ERROR;
    self->converter = ucnv_open(self->encoding, &status);
    self->utf8 = ucnv_open("UTF-8", &status);
    ucnv_setToUCallBack(self->converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    ucnv_setFromUCallBack(self->utf8, UCNV_FROM_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    self->pivot_next = self->pivot_end = self->pivot;
    if (U_SUCCESS(status))
        return 0;
    return err_set(err, ERR_USAGE,
                   "unknown encoding \"%s\"; try utf-8, utf-16, windows-1252, gb18030 or shift_jis",
                   self->encoding);
}

input_t *input_open(source_t *source, const char *encoding, err_t *err)
{
    char start[4];
    source_rewind(source);
    ssize_t n = source_read(source, start, sizeof start, err);
    if (n < 0)
        return NULL;
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char *marked = ucnv_detectUnicodeSignature(start, (int32_t)n, &mark, &status);
    /* The signatures of UTF-7 and the compression schemes can be ordinary text. */
    if (!marked || !g_str_has_prefix(marked, "UTF-") || !strchr("813", marked[4])) {
        marked = NULL;
        mark = 0;
    }
    OWNED(input) *self = g_new0(input_t, 1);
    self->source = source;
    self->line = 1;
    self->encoding = marked ? marked : encoding && *encoding ? encoding : "UTF-8";
    self->text = g_string_new("");
    self->coded = g_string_new("");
    self->next = self->end = self->text->str;
    if (ucnv_compareNames(self->encoding, "UTF-8") != 0 && open_converters(self, err) < 0)
        return NULL;
    span_append(self->converter ? self->coded : self->text, span_between(start + mark, start + n));
    return g_steal_pointer(&self);
}

void input_destroy(input_t **self_p)
{
    input_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    ucnv_close(self->converter);
    ucnv_close(self->utf8);
    g_string_free(self->text, true);
    g_string_free(self->coded, true);
    g_free(self);
}

static int read_block(input_t *self, GString *buffer, size_t size, err_t *err)
{
    size_t held = buffer->len;
    g_string_set_size(buffer, held + size);
    ssize_t n = source_read(self->source, buffer->str + held, size, err);
    g_string_truncate(buffer, held + (size_t)MAX(n, 0));
    self->exhausted = n < (ssize_t)size;
    return n < 0 ? -1 : 0;
}

static void convert(input_t *self)
{
    const char *from = self->coded->str;
    UErrorCode status;
    do {
        size_t held = self->text->len;
        g_string_set_size(self->text, held + BLOCK);
        char *to = self->text->str + held;
        status = U_ZERO_ERROR;
        ucnv_convertEx(self->utf8, self->converter, &to, to + BLOCK, &from,
                       self->coded->str + self->coded->len, self->pivot, &self->pivot_next,
                       &self->pivot_end, self->pivot + G_N_ELEMENTS(self->pivot), false,
                       self->exhausted, &status);
        g_string_truncate(self->text, (size_t)(to - self->text->str));
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    self->undecodable = U_FAILURE(status);
    g_string_truncate(self->coded, 0);
}

/* Where valid UTF-8 without NULs ends. Runs of ASCII pass 32 bytes at a time. */
static const char *end_of_valid(const char *at, const char *end)
{
    const uint64_t ones = 0x0101010101010101u;
    while (at < end) {
        uint64_t words[4], flags = 0;
        if ((size_t)(end - at) >= sizeof words) {
            memcpy(words, at, sizeof words);
            for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
                flags |= words[i] | (words[i] - ones);
            if (!(flags & ones * 0x80)) {
                at += sizeof words;
                continue;
            }
        }
        const char *start = at;
        g_utf8_validate_len(start, MIN((size_t)(end - start), 2 * sizeof words), &at);
        if (at == start)
            break;
    }
    return at;
}

static int refuse_bytes(const input_t *self, err_t *err)
{
    span_t window = input_window(self);
    size_t breaks = span_count(window, '\n');
    size_t line = self->line + (breaks ? breaks : span_count(window, '\r'));
    if (self->end < self->text->str + self->text->len && !*self->end)
        return input_error(self, line, err,
                           "a NUL byte, so this is not %s text; if it is UTF-16, add "
                           "--encoding utf-16le or --encoding utf-16be",
                           self->encoding);
    return input_error(self, line, err,
                       "not valid %s; name the file's encoding, as in --encoding windows-1252",
                       self->encoding);
}

int input_more(input_t *self, err_t *err)
{
    if (self->ended)
        return 0;
    if (self->undecodable)
        return refuse_bytes(self, err);
    size_t kept = input_window(self).length;
    if (kept > FORMAT_MAX_LINE) {
        err_set(err, ERR_LIMIT,
                "this row is longer than the limit of %d MiB, or a quote or a "
                "bracket in it is never closed",
                FORMAT_MAX_LINE >> 20);
        return input_locate(self->source->name, self->line, err);
    }
    g_string_erase(self->text, 0, self->next - self->text->str);
    /* Doubling keeps it linear to scan a long row again after each call. */
    size_t size = MAX(BLOCK, MIN(kept, FORMAT_MAX_LINE + 1 - kept));
    int rc = read_block(self, self->converter ? self->coded : self->text, size, err);
    if (self->converter)
        convert(self);
    self->next = self->text->str;
    self->end = end_of_valid(self->next + kept, self->next + self->text->len);
    size_t left = self->text->len - input_window(self).length;
    self->undecodable |= left >= (self->exhausted ? 1 : UTF8_MAX);
    self->ended = self->exhausted && !self->undecodable;
    return rc < 0 ? -1 : 1;
}

/* Lines end in LF, unless the first break is a CR with no LF anywhere near. */
static const char *find_line_end(input_t *self)
{
    size_t length = input_window(self).length;
    if (!self->line_end && memchr(self->next, '\n', length))
        self->line_end = '\n';
    else if (!self->line_end && length && memchr(self->next, '\r', length - !self->ended))
        self->line_end = '\r';
    return self->line_end ? memchr(self->next, self->line_end, length) : NULL;
}

int input_line(input_t *self, span_t *line, size_t *number, err_t *err)
{
    for (;;) {
        const char *stop = find_line_end(self);
        if (!stop) {
            int more = input_more(self, err);
            if (more > 0)
                continue;
            if (more < 0 || self->next == self->end)
                return more;
            stop = self->end;
        }
        *line = span_trim(span_between(self->next, stop));
        *number = self->line++;
        self->next = stop + (stop < self->end);
        if (line->length)
            return 1;
    }
}
