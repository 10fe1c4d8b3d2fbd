#include "sampler/editing/search.h"

#include "cartography/base/strings.h"
#include "cartography/text/unicode.h"

#include <unicode/uchar.h>

enum {
    MOST_WORDS = 100
};

typedef signed char block_t __attribute__((vector_size(16)));

struct search {
    strings_t *words; /* folded */
    bool has_phrase;
};

/* Returns whether it is all ASCII. */
static bool lower_ascii(const char *text, size_t length, GString *out)
{
    g_string_set_size(out, length + sizeof(block_t));
    memcpy(out->str, text, length);
    memset(out->str + length, 0, sizeof(block_t));
    block_t seen = {0};
    for (size_t at = 0; at < length; at += sizeof(block_t)) {
        block_t block;
        memcpy(&block, out->str + at, sizeof block);
        seen |= block;
        block |= (block >= 'A') & (block <= 'Z') & 0x20;
        memcpy(out->str + at, &block, sizeof block);
    }
    g_string_truncate(out, length);
    uint64_t halves[2];
    memcpy(halves, &seen, sizeof halves);
    return !((halves[0] | halves[1]) & 0x8080808080808080);
}

static bool needs_folding(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        UChar32 c = (unsigned char)*at < 0x80 ? 0 : (UChar32)g_utf8_get_char(at);
        if (c && (u_hasBinaryProperty(c, UCHAR_CHANGES_WHEN_CASEFOLDED) ||
                  u_getIntPropertyValue(c, UCHAR_NFC_QUICK_CHECK) != 1))
            return true;
    }
    return false;
}

/* ICU's folding takes many times as long as the search, and most texts have no need of it. */
static void fold(const char *text, size_t length, GString *out)
{
    if (!lower_ascii(text, length, out) && needs_folding(out->str))
        unicode_fold(text, length, FOLD_CANONICAL, out);
}

/* Each run of white space becomes one space, so that a phrase is found across a line break. */
static void collapse_space(GString *text)
{
    size_t kept = 0;
    for (const char *at = text->str, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (!g_ascii_isspace(*at) &&
            ((unsigned char)*at < 0x80 || !g_unichar_isspace(g_utf8_get_char(at))))
            while (at < next)
                text->str[kept++] = *at++;
        else if (kept == 0 || text->str[kept - 1] != ' ')
            text->str[kept++] = ' ';
    }
    g_string_truncate(text, kept);
}

static const char *end_of_word(const char *at)
{
    while (*at && !g_unichar_isspace(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at;
}

search_t *search_new(const char *query, err_t *err)
{
    OWNED(search) *self = g_new0(search_t, 1);
    self->words = strings_new();
    g_autoptr(GString) folded = g_string_new(NULL);
    fold(query, strlen(query), folded);
    collapse_space(folded);
    for (const char *at = folded->str; *at;) {
        const char *closing = *at == '"' ? strchr(at + 1, '"') : NULL;
        const char *start = closing ? at + 1 : at, *end = closing ? closing : end_of_word(at);
        self->has_phrase |= closing != NULL;
        if (end > start)
            strings_add_bytes(self->words, start, (size_t)(end - start));
        at = *end ? g_utf8_next_char(end) : end;
    }
    if (self->words->n > 0 && self->words->n <= MOST_WORDS)
        return g_steal_pointer(&self);
    err_set(err, ERR_USAGE, "a search needs from 1 to %d words", MOST_WORDS);
    return NULL;
}

void search_destroy(search_t **self_p)
{
    if (*self_p)
        strings_destroy(&(*self_p)->words);
    g_clear_pointer(self_p, g_free);
}

bool search_matches(const search_t *self, const char *text, size_t length, GString *scratch)
{
    fold(text, length, scratch);
    if (self->has_phrase)
        collapse_space(scratch);
    for (size_t i = 0; i < self->words->n; i++)
        if (!strstr(scratch->str, strings_get(self->words, i)))
            return false;
    return true;
}
