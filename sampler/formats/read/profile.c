#include "sampler/formats/read/profile.h"

#include <xxhash.h>

enum {
    MAX_CODE = 2000, /* bytes in an address */
    MAX_DATE = 40,
    MAX_CLASS = 60, /* bytes in a usual class name */
    FEW_ROWS = 12,
};

static bool is_among_folded(span_t word, const char *words)
{
    char lower[16];
    if (word.length >= sizeof lower)
        return false;
    for (size_t i = 0; i < word.length; i++)
        lower[i] = g_ascii_tolower(word.bytes[i]);
    return span_is_among((span_t){lower, word.length}, words);
}

int profile_flag(span_t cell)
{
    cell = span_trim(cell);
    if (cell.length == 1 && (*cell.bytes == '0' || *cell.bytes == '1'))
        return *cell.bytes - '0';
    if (cell.length > 6)
        return -1;
    if (is_among_folded(cell, "1.0 1,0 1.00 true t yes y x wahr vrai \u2713 \u2714"))
        return 1;
    return is_among_folded(cell, "0.0 0,0 0.00 false f no n falsch faux") ? 0 : -1;
}

/* Digits, and no words but those of a calendar or a clock. */
static bool is_date(span_t value)
{
    static const char calendar[] = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed "
                                   "thu fri sat sun am pm t z st nd rd th at utc gmt";
    size_t digits = 0;
    for (const char *at = value.bytes, *end = span_end(value); at < end;) {
        const char *start = at;
        while (at < end && g_ascii_isalpha(*at))
            at++;
        size_t n = (size_t)(at - start);
        bool zone = n >= 3 && n <= 4 && g_ascii_isupper(start[1]) && at[-1] == 'T';
        if (n && !zone && !is_among_folded((span_t){start, MIN(n, 3)}, calendar))
            return false;
        if (!n && (unsigned char)*at >= 0x80)
            return false;
        if (!n)
            digits += g_ascii_isdigit(*at++) != 0;
    }
    return digits >= 3;
}

static bool is_ascii_word(span_t value)
{
    for (size_t i = 0; i < value.length; i++)
        if (!g_ascii_isgraph(value.bytes[i]))
            return false;
    return true;
}

/* An id, a path, or an address on the web or for mail. */
static bool is_code(span_t word)
{
    bool digit = false, inner_mark = false;
    for (size_t i = 0; i < word.length; i++) {
        digit |= g_ascii_isdigit(word.bytes[i]);
        inner_mark |= i + 1 < word.length && strchr("@/.", word.bytes[i]) &&
                      g_ascii_isalnum(word.bytes[i + 1]);
    }
    return digit || inner_mark;
}

void profile_add(profile_t *self, const field_t *field)
{
    span_t value = span_trim(field->value);
    if (!value.length)
        return;
    self->n_filled++;
    self->n_bytes += value.length;
    self->n_flags += profile_flag(value) >= 0;
    self->n_lists += span_starts_with(value, "[\"") || span_starts_with(value, "['");
    self->holds_its_name |= span_equal(value, field->name);
    if (self->values)
        g_hash_table_add(self->values, GSIZE_TO_POINTER(XXH3_64bits(value.bytes, value.length)));
    if ((field->kind != FIELD_CELL && field->kind != FIELD_STRING) || span_is_number(value))
        return;
    bool word = value.length <= MAX_CODE && is_ascii_word(value);
    bool prose = word ? !is_code(value) : value.length > MAX_DATE || !is_date(value);
    self->n_worded++;
    self->n_prose += prose;
    self->n_spaced += prose && !word;
}

bool profile_is_prose(const profile_t *self)
{
    return self->n_prose && 2 * self->n_prose >= self->n_worded;
}

static size_t count_values(const profile_t *self)
{
    return self->values ? g_hash_table_size(self->values) : self->n_filled;
}

bool profile_repeats(const profile_t *self)
{
    return count_values(self) < self->n_filled;
}

bool profile_is_categorical(const profile_t *self)
{
    if (!self->n_filled || self->n_bytes > MAX_CLASS * self->n_filled)
        return false;
    if (self->n_filled > FEW_ROWS)
        return 2 * count_values(self) <= self->n_filled || 2 * self->n_lists > self->n_filled;
    return profile_repeats(self) || self->n_lists ||
           (self->n_prose == self->n_filled && !self->n_spaced);
}

bool profile_is_flags(const profile_t *self)
{
    return self->n_flags == self->n_filled;
}

bool profiles_share_values(const profile_t *a, const profile_t *b)
{
    if (!a->values || !b->values)
        return false;
    size_t shared = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, a->values);
    for (void *value; g_hash_table_iter_next(&each, &value, NULL);)
        shared += g_hash_table_contains(b->values, value) != 0;
    return shared && 2 * shared >= MIN(count_values(a), count_values(b));
}
