#include "sampler/formats/span.h"

static bool is_space(const char *at)
{
    if ((unsigned char)*at < 0x80)
        return *at == ' ' || (*at >= '\t' && *at <= '\r');
    gunichar c = g_utf8_get_char(at);
    return g_unichar_isspace(c) || c == 0x85 || c == 0x200b || c == 0xfeff;
}

span_t span_trim(span_t self)
{
    if (!self.length)
        return self;
    const char *start = self.bytes, *end = span_end(self);
    while (start < end && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && end[-1] == ' ')
        end--;
    while (start < end && !g_ascii_isgraph(end[-1]) && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return span_between(start, end);
}

span_t span_next_line(span_t *rest)
{
    const char *at = rest->bytes, *end = span_end(*rest);
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    span_t line = span_between(rest->bytes, at);
    *rest = span_between(at + (at < end), end);
    return line;
}

span_t span_next_word(span_t *rest)
{
    const char *start = rest->bytes, *end = span_end(*rest);
    while (start < end && (g_ascii_isspace(*start) || *start == '\v'))
        start++;
    const char *at = start;
    while (at < end && !g_ascii_isspace(*at) && *at != '\v')
        at++;
    *rest = span_between(at, end);
    return span_between(start, at);
}

size_t span_count(span_t self, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < self.length; i++)
        count += self.bytes[i] == byte;
    return count;
}

static size_t skip_digits(const char **at, const char *end)
{
    const char *start = *at;
    while (*at < end && g_ascii_isdigit(**at))
        ++*at;
    return (size_t)(*at - start);
}

bool span_is_number(span_t self)
{
    const char *at = self.bytes, *end = span_end(self);
    at += at < end && (*at == '-' || *at == '+');
    size_t digits = skip_digits(&at, end);
    if (at < end && *at == '.') {
        at++;
        digits += skip_digits(&at, end);
    }
    if (digits && at < end && (*at == 'e' || *at == 'E')) {
        at++;
        at += at < end && (*at == '-' || *at == '+');
        digits = skip_digits(&at, end);
    }
    return digits && at == end;
}

bool span_is_among(span_t self, const char *words)
{
    for (span_t rest = span_of(words ? words : ""), word; (word = span_next_word(&rest)).length;)
        if (span_equal(word, self))
            return true;
    return false;
}
