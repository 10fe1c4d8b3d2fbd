#include "cartography/encoder/subwords.h"

#include <math.h>

/* How much worse than the rarest piece an unknown character scores. */
static const double UNKNOWN_PENALTY = 10;

struct subwords {
    strings_t *pieces;
    GHashTable *ids;      /* from piece to its id + 1 */
    size_t longest_piece; /* in characters */
    uint32_t unknown;
    /* WordPiece: */
    char *prefix;
    size_t longest_word;
    /* Unigram: */
    double *scores;
    double unknown_score;
};

static subwords_t *subwords_new(strings_t *pieces, uint32_t unknown)
{
    subwords_t *self = g_new0(subwords_t, 1);
    self->pieces = pieces;
    self->unknown = unknown;
    self->ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t id = 0; id < pieces->n; id++) {
        const char *piece = strings_get(pieces, id);
        size_t characters = (size_t)g_utf8_strlen(piece, -1);
        g_hash_table_insert(self->ids, (char *)piece, GSIZE_TO_POINTER(id + 1));
        self->longest_piece = MAX(self->longest_piece, characters);
    }
    return self;
}

subwords_t *subwords_new_wordpiece(strings_t *pieces, uint32_t unknown, const char *prefix,
                                   size_t longest_word)
{
    subwords_t *self = subwords_new(pieces, unknown);
    self->prefix = g_strdup(prefix);
    self->longest_word = longest_word;
    return self;
}

subwords_t *subwords_new_unigram(strings_t *pieces, uint32_t unknown, double *scores)
{
    subwords_t *self = subwords_new(pieces, unknown);
    self->scores = scores;
    double lowest = INFINITY;
    for (size_t id = 0; id < pieces->n; id++)
        lowest = MIN(lowest, scores[id]);
    self->unknown_score = lowest - UNKNOWN_PENALTY;
    return self;
}

void subwords_destroy(subwords_t **self_p)
{
    subwords_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->ids);
    strings_destroy(&self->pieces);
    g_free(self->prefix);
    g_free(self->scores);
    g_free(self);
}

size_t subwords_count(const subwords_t *self)
{
    return self->pieces->n;
}

static bool find(const subwords_t *self, const GString *piece, uint32_t *id)
{
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(self->ids, piece->str));
    *id = found ? found - 1 : self->unknown;
    return found;
}

/* Appends the longest piece that begins [start, end) and returns its end, or `start` for none. */
static const char *take_longest(const subwords_t *self, const char *prefix, const char *start,
                                const char *end, GArray *ids)
{
    g_autoptr(GString) piece = g_string_new(prefix);
    size_t prefix_length = piece->len;
    g_string_append_len(piece, start, end - start);
    for (uint32_t id; end > start; end = g_utf8_prev_char(end))
        if (find(self, g_string_truncate(piece, prefix_length + (size_t)(end - start)), &id)) {
            g_array_append_val(ids, id);
            break;
        }
    return end;
}

static void cut_wordpiece(const subwords_t *self, const char *word, size_t length, GArray *ids)
{
    unsigned before = ids->len;
    bool known = (size_t)g_utf8_strlen(word, (gssize)length) <= self->longest_word;
    for (const char *at = word, *next; known && at < word + length; at = next) {
        next = take_longest(self, at == word ? "" : self->prefix, at, word + length, ids);
        known = next > at;
    }
    if (!known) {
        g_array_set_size(ids, before);
        g_array_append_val(ids, self->unknown);
    }
}

/* The last piece of the best way to cut the word's bytes up to some point. */
typedef struct {
    double score;
    uint32_t length; /* 0 until a way is found */
    uint32_t id;
} path_t;

/* Tries each piece that starts at `rest` as the next one after paths[0]. */
static void extend_paths(const subwords_t *self, const char *rest, size_t left, path_t *paths,
                         GString *piece)
{
    g_string_truncate(piece, 0);
    for (size_t n = 0; n < MAX(self->longest_piece, 1) && piece->len < left; n++) {
        g_string_append_unichar(piece, g_utf8_get_char(rest + piece->len));
        uint32_t id;
        bool known = find(self, piece, &id);
        if (!known && n > 0)
            continue;
        double score = paths[0].score + (known ? self->scores[id] : self->unknown_score);
        path_t *path = &paths[piece->len];
        if (!path->length || score > path->score)
            *path = (path_t){score, (uint32_t)piece->len, id};
    }
}

static void cut_unigram(const subwords_t *self, const char *word, size_t length, GArray *ids)
{
    g_autofree path_t *paths = g_new0(path_t, length + 1);
    g_autoptr(GString) piece = g_string_new(NULL);
    for (const char *at = word; at < word + length; at = g_utf8_next_char(at))
        extend_paths(self, at, length - (size_t)(at - word), paths + (at - word), piece);

    g_autofree uint32_t *backward = g_new(uint32_t, length);
    size_t n = 0;
    for (size_t end = length; end > 0; end -= paths[end].length) {
        bool joins_unknown =
            n && backward[n - 1] == self->unknown && paths[end].id == self->unknown;
        if (!joins_unknown)
            backward[n++] = paths[end].id;
    }
    while (n--)
        g_array_append_val(ids, backward[n]);
}

void subwords_cut(const subwords_t *self, const char *word, size_t length, GArray *ids)
{
    if (self->scores)
        cut_unigram(self, word, length, ids);
    else
        cut_wordpiece(self, word, length, ids);
}
