/* Borrowed bytes that need not end in a NUL, and fast searches in them. */
#pragma once

#include "cartography/base/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct {
    const char *bytes;
    size_t length;
} span_t;

static inline span_t span_of(const char *string)
{
    return (span_t){string, strlen(string)};
}

static inline span_t span_between(const char *start, const char *end)
{
    return (span_t){start, (size_t)(end - start)};
}

static inline span_t span_of_buffer(const GString *buffer)
{
    return (span_t){buffer->str, buffer->len};
}

static inline const char *span_end(span_t self)
{
    return self.bytes + self.length;
}

static inline bool span_equal(span_t a, span_t b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static inline bool span_starts_with(span_t self, const char *prefix)
{
    return self.length >= strlen(prefix) && memcmp(self.bytes, prefix, strlen(prefix)) == 0;
}

static inline void span_append(GString *out, span_t self)
{
    g_string_append_len(out, self.bytes, (gssize)self.length);
}

/* Caller frees. */
static inline char *span_copy(span_t self)
{
    return g_strndup(self.bytes, self.length);
}

/* Without the Unicode spaces and zero-width spaces at its ends. Needs valid UTF-8. */
span_t span_trim(span_t self);

static inline bool span_is_blank(span_t self)
{
    return !self.length || (!g_ascii_isgraph(*self.bytes) && !span_trim(self).length);
}

/* Takes the first line off `rest` and returns it without its LF or CR. */
span_t span_next_line(span_t *rest);
/* Takes the first run of bytes that are not ASCII spaces off `rest`. Empty at the end. */
span_t span_next_word(span_t *rest);
size_t span_count(span_t self, char byte);
/* Whether it is one of `words`, each of which stands between spaces. `words` may be NULL. */
bool span_is_among(span_t self, const char *words);
/* Whether it is a decimal number, such as 3, -.5 or +1e-3. */
bool span_is_number(span_t self);

/* Control characters, and those that break a line or change its direction. */
static inline bool character_steers_terminal(gunichar c)
{
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

#ifdef __SSE2__
static inline unsigned special_bits(const char *sixteen, char a, char b)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)sixteen);
    __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1f)), bytes);
    __m128i wanted = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(a)),
                                  _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b)));
    return (unsigned)_mm_movemask_epi8(_mm_or_si128(control, wanted));
}
#endif

/* The first `a`, `b` or ASCII control character below 0x20 from `at` on, or else the end. */
static inline const char *span_find_special(span_t self, const char *at, char a, char b)
{
    const char *end = span_end(self);
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        unsigned found = special_bits(at, a, b);
        if (found)
            return at + __builtin_ctz(found);
    }
    if (self.length >= 16)
        return at + __builtin_ctz((special_bits(end - 16, a, b) | 1u << 16) >> (16 - (end - at)));
#endif
    while (at < end && *at != a && *at != b && (unsigned char)*at >= 0x20)
        at++;
    return at;
}
