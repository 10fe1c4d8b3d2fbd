#include "cartography/encoder/charsmap.h"

#include "cartography/base/pack.h"

#include <unicode/ubrk.h>

enum {
    LONGEST_CLUSTER = 5 /* bytes; Hugging Face maps a longer one character by character */
};

struct charsmap {
    uint32_t *units;
    size_t n_units;
    char *replacements; /* each ends in a NUL */
    size_t replacements_size;
};

static bool are_strings(const char *bytes, size_t size)
{
    if (size == 0 || bytes[size - 1])
        return false;
    for (const char *string = bytes; string < bytes + size; string += strlen(string) + 1)
        if (!g_utf8_validate(string, -1, NULL))
            return false;
    return true;
}

charsmap_t *charsmap_new(const void *bytes, size_t size, err_t *err)
{
    OWNED(charsmap) *self = g_new0(charsmap_t, 1);
    unpack_t in = unpack_start(bytes, size);
    self->n_units = unpack_u32(&in) / sizeof *self->units;
    self->units = unpack_array(&in, self->n_units, sizeof *self->units);
    self->replacements_size = in.left;
    self->replacements = unpack_array(&in, in.left, 1);
    if (unpack_require(&in, self->n_units > 0))
        unpack_require(&in, are_strings(self->replacements, self->replacements_size));
    return unpack_finish(&in, "character map", err) ? NULL : g_steal_pointer(&self);
}

void charsmap_destroy(charsmap_t **self_p)
{
    charsmap_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->units);
    g_free(self->replacements);
    g_free(self);
}

/* A unit of the trie holds its byte (bits 0-7), whether a key ends there (bit 8) and where its
 * children are (bits 9-30). With bit 31 set, it holds a key's value instead. */
static const uint32_t VALUE_FLAG = 1u << 31, LEAF_FLAG = 1u << 8;

static size_t children(uint32_t unit)
{
    return (size_t)(unit >> 10) << (unit & 1u << 9 ? 8 : 0);
}

static const char *replacement_in(const charsmap_t *self, size_t node)
{
    size_t at = node < self->n_units ? self->units[node] & ~VALUE_FLAG : SIZE_MAX;
    if (at >= self->replacements_size)
        return NULL;
    bool inside_character = (self->replacements[at] & 0xc0) == 0x80;
    return inside_character ? NULL : self->replacements + at;
}

/* What the shortest key that begins [start, end) maps to, or NULL. */
static const char *look_up(const charsmap_t *self, const char *start, const char *end)
{
    size_t node = children(self->units[0]);
    for (const char *byte = start; byte < end; byte++) {
        node ^= (uint8_t)*byte;
        if (node >= self->n_units || (self->units[node] & (VALUE_FLAG | 0xff)) != (uint8_t)*byte)
            return NULL;
        uint32_t unit = self->units[node];
        node ^= children(unit);
        if (unit & LEAF_FLAG)
            return replacement_in(self, node);
    }
    return NULL;
}

static void map_cluster(const charsmap_t *self, const char *start, const char *end, GString *out)
{
    const char *whole = end - start <= LONGEST_CLUSTER ? look_up(self, start, end) : NULL;
    if (whole) {
        g_string_append(out, whole);
        return;
    }
    for (const char *next; start < end; start = next) {
        next = g_utf8_next_char(start);
        const char *replacement = look_up(self, start, next);
        g_string_append_len(out, replacement ? replacement : start,
                            replacement ? -1 : next - start);
    }
}

void charsmap_apply(const charsmap_t *self, const GString *text, GString *out)
{
    UErrorCode status = U_ZERO_ERROR;
    UText *view = utext_openUTF8(NULL, text->str, (int64_t)text->len, &status);
    UBreakIterator *clusters = ubrk_open(UBRK_CHARACTER, "", NULL, 0, &status);
    ubrk_setUText(clusters, view, &status);
    g_assert(U_SUCCESS(status));
    for (int32_t start = 0, end; (end = ubrk_next(clusters)) != UBRK_DONE; start = end)
        map_cluster(self, text->str + start, text->str + end, out);
    ubrk_close(clusters);
    utext_close(view);
}
