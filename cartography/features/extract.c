/* From texts to term counts. Changing a hash here needs a new FEATURES_VERSION. */
#include "cartography/features/terms.h"
#include "cartography/text/tokenizer.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    GRAM_CHARS = 4,
    COLUMN_SHIFT = 64 - 18,
    SORTED_LENGTHS = 128, /* longer lists share the last rank */
};
_Static_assert(BLOCK_COLUMNS == 1 << (64 - COLUMN_SHIFT), "a hash's top bits are its column");

static const uint64_t start_of_text = 0x2545f4914f6cdd1du, golden = 0x9e3779b97f4a7c15u;

typedef struct {
    uint32_t *values;
    size_t n, capacity;
} list_t;

typedef struct {
    uint64_t hash;  /* 0 in an empty cell */
    uint32_t word;  /* its index in the vocabulary */
    uint32_t after; /* one past its latest entry in `words` */
} cell_t;

typedef struct {
    tokenizer_t *tokenizer;
    cell_t *cells;
    size_t cell_mask;
    list_t word_starts, words, pair_starts, pairs, gram_starts, grams, word_columns;
    list_t recent_pairs; /* a hash table of one past each entry in `pairs`; older rows' are free */
    uint64_t *hashes;    /* of the row's tokens */
    size_t hash_capacity;
    GString *padded;
} extractor_t;

static void reserve(list_t *list, size_t extra)
{
    if (list->values && list->n + extra <= list->capacity)
        return;
    list->capacity = MAX(2 * list->capacity, list->n + extra + 256);
    list->values = g_renew(uint32_t, list->values, list->capacity);
}

static void push(list_t *list, size_t value)
{
    reserve(list, 1);
    list->values[list->n++] = (uint32_t)value;
}

static void count_again(uint32_t *entry)
{
    if (*entry >> ENTRY_BITS < ENTRY_MAX_COUNT)
        *entry += ENTRY_ONCE;
}

static uint32_t gram_entry(uint64_t hash)
{
    return (uint32_t)(hash * golden >> COLUMN_SHIFT) | BLOCK_COLUMNS | ENTRY_ONCE;
}

/* The 4-grams of " word ". A word of one character has one gram of three. */
static void add_grams(extractor_t *self, const char *word, size_t length)
{
    char *padded = g_string_set_size(self->padded, length + 2)->str;
    unsigned char high = 0;
    for (size_t i = 0; i < length; i++)
        high |= (unsigned char)(padded[i + 1] = word[i]);
    padded[0] = padded[length + 1] = ' ';
    list_t *grams = &self->grams;
    reserve(grams, length);
    if (high < 0x80) {
        for (size_t i = 0; i < MAX(length - 1, 1); i++) {
            uint32_t chars;
            memcpy(&chars, padded + i, GRAM_CHARS);
            grams->values[grams->n++] = gram_entry((chars * golden) >> 29 ^ chars);
        }
        return;
    }
    const char *from = padded, *to = padded;
    for (int i = 0; i < GRAM_CHARS && *to; i++)
        to = g_utf8_next_char(to);
    for (;; from = g_utf8_next_char(from), to = g_utf8_next_char(to)) {
        grams->values[grams->n++] = gram_entry(XXH3_64bits(from, (size_t)(to - from)));
        if (!*to)
            return;
    }
}

static cell_t *find_cell(const extractor_t *self, uint64_t hash)
{
    size_t at = (hash >> 1) & self->cell_mask;
    while (self->cells[at].hash != hash && self->cells[at].hash)
        at = (at + 1) & self->cell_mask;
    return &self->cells[at];
}

/* Keeps the vocabulary's table at most half full. */
static void reserve_cells(extractor_t *self, size_t extra)
{
    size_t wanted = 2 * (self->word_columns.n + extra),
           n_old = self->cells ? self->cell_mask + 1 : 0;
    if (wanted < n_old)
        return;
    g_autofree cell_t *old = self->cells;
    self->cell_mask = ((size_t)1 << g_bit_storage(wanted)) - 1;
    self->cells = g_new0(cell_t, self->cell_mask + 1);
    for (size_t i = 0; i < n_old; i++)
        if (old[i].hash)
            *find_cell(self, old[i].hash) = old[i];
}

static void add_to_vocabulary(extractor_t *self, cell_t *cell, size_t token)
{
    const tokenizer_t *tokens = self->tokenizer;
    const char *word = tokens->folded->str + tokens->starts[token];
    g_assert(self->word_columns.n <= ENTRY_ROW);
    *cell = (cell_t){self->hashes[token], (uint32_t)self->word_columns.n, 0};
    push(&self->word_columns, cell->hash >> COLUMN_SHIFT);
    if (!g_ascii_ispunct(*word))
        add_grams(self, word, tokens->ends[token] - tokens->starts[token]);
    push(&self->gram_starts, self->grams.n);
}

static void hash_tokens(extractor_t *self)
{
    const tokenizer_t *tokens = self->tokenizer;
    if (tokens->n > self->hash_capacity) {
        self->hash_capacity = 2 * tokens->n;
        self->hashes = g_renew(uint64_t, self->hashes, self->hash_capacity);
    }
    for (size_t i = 0; i < tokens->n; i++) {
        uint64_t hash = XXH3_64bits(tokens->folded->str + tokens->starts[i],
                                    tokens->ends[i] - tokens->starts[i]);
        self->hashes[i] = hash | 1;
        __builtin_prefetch(&self->cells[(hash >> 1) & self->cell_mask]);
    }
}

static void add_words(extractor_t *self, size_t n_tokens)
{
    reserve(&self->words, n_tokens);
    uint32_t *entries = self->words.values;
    size_t first = self->words.n, end = first;
    for (size_t i = 0; i < n_tokens; i++) {
        cell_t *cell = find_cell(self, self->hashes[i]);
        if (!cell->hash)
            add_to_vocabulary(self, cell, i);
        if (cell->after > first) {
            count_again(&entries[cell->after - 1]);
        } else {
            entries[end++] = cell->word | ENTRY_ONCE;
            cell->after = (uint32_t)end;
        }
    }
    push(&self->word_starts, self->words.n = end);
}

static void add_pairs(extractor_t *self, size_t n_tokens)
{
    list_t *recent = &self->recent_pairs;
    if (2 * n_tokens >= recent->n) {
        g_free(recent->values);
        recent->n = (size_t)1 << g_bit_storage(MAX(4 * n_tokens, 1023));
        recent->values = g_new0(uint32_t, recent->n);
    }
    reserve(&self->pairs, n_tokens);
    uint32_t *entries = self->pairs.values, *table = recent->values;
    size_t first = self->pairs.n, end = first, mask = recent->n - 1;
    uint64_t before = start_of_text;
    for (size_t i = 0; i < n_tokens; before = self->hashes[i++]) {
        uint32_t column = (uint32_t)(((before >> 1) * golden + self->hashes[i]) >> COLUMN_SHIFT);
        size_t at = column & mask;
        while (table[at] > first && (entries[table[at] - 1] & ENTRY_ROW) != column)
            at = (at + 1) & mask;
        if (table[at] > first) {
            count_again(&entries[table[at] - 1]);
        } else {
            entries[end++] = column | ENTRY_ONCE;
            table[at] = (uint32_t)end;
        }
    }
    push(&self->pair_starts, self->pairs.n = end);
}

/* An exact copy rather than a shrunk block, so that the allocator can reuse the large one. */
static uint32_t *take_values(list_t *list)
{
    uint32_t *values = g_memdup2(list->values, list->n * sizeof *values);
    g_free(list->values);
    return values;
}

static size_t length_rank(const uint32_t *start)
{
    return MIN(start[1] - start[0], SORTED_LENGTHS - 1);
}

/* A counting sort. */
static segments_t take_segments(list_t *starts, list_t *entries)
{
    size_t n = starts->n - 1;
    g_autofree uint32_t *from = starts->values, *unsorted = entries->values;
    struct {
        uint32_t place, entry;
    } next[SORTED_LENGTHS + 1] = {0};
    for (size_t i = 0; i < n; i++) {
        next[length_rank(from + i) + 1].place++;
        next[length_rank(from + i) + 1].entry += from[i + 1] - from[i];
    }
    for (size_t rank = 1; rank < SORTED_LENGTHS; rank++) {
        next[rank].place += next[rank - 1].place;
        next[rank].entry += next[rank - 1].entry;
    }
    segments_t self = {n, g_new(uint32_t, n), g_new(uint32_t, n + 1),
                       g_new(uint32_t, entries->n + ENTRY_LOOKAHEAD)};
    for (size_t i = 0; i < n; i++) {
        uint32_t length = from[i + 1] - from[i];
        size_t rank = length_rank(from + i);
        self.starts[self.places[i] = next[rank].place++] = next[rank].entry;
        memcpy(self.entries + next[rank].entry, unsorted + from[i], length * sizeof *unsorted);
        next[rank].entry += length;
    }
    self.starts[n] = (uint32_t)entries->n;
    memset(self.entries + entries->n, 0, ENTRY_LOOKAHEAD * sizeof *self.entries);
    return self;
}

terms_t *terms_extract(const strings_t *texts)
{
    OWNED(tokenizer) *tokenizer = tokenizer_new();
    g_autoptr(GString) padded = g_string_new(NULL);
    extractor_t self = {.tokenizer = tokenizer, .padded = padded};
    size_t bytes = texts->starts[texts->n];
    reserve_cells(&self, MIN(bytes / 32, 16000));
    reserve(&self.words, bytes / 4);
    reserve(&self.pairs, bytes / 4);
    reserve(&self.grams, bytes / 4);
    push(&self.word_starts, 0);
    push(&self.pair_starts, 0);
    push(&self.gram_starts, 0);
    for (size_t i = 0; i < texts->n; i++) {
        tokenizer_split(tokenizer, strings_get(texts, i), strings_length(texts, i));
        reserve_cells(&self, tokenizer->n);
        hash_tokens(&self);
        add_pairs(&self, tokenizer->n);
        add_words(&self, tokenizer->n);
    }
    g_free(self.cells);
    g_free(self.hashes);
    g_free(self.recent_pairs.values);

    terms_t *terms = g_new0(terms_t, 1);
    terms->words = take_segments(&self.word_starts, &self.words);
    terms->pairs = take_segments(&self.pair_starts, &self.pairs);
    terms->grams = take_segments(&self.gram_starts, &self.grams);
    terms->word_columns = take_values(&self.word_columns);
    return terms;
}
