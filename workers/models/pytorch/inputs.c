#include "workers/models/pytorch/inputs.h"

#include <jansson.h>

enum {
    MAX_WORDS = 512, /* of one text */
    /* Far more than the 512 tokens that a network reads, and spares sending a book. */
    MAX_TEXT_BYTES = 16384,
};

typedef struct {
    GRegex *pattern;
    GHashTable *rows; /* word to its row */
    strings_t *words;
} vocabulary_t;

static size_t useful_length(const strings_t *texts, size_t i)
{
    const char *text = strings_get(texts, i);
    if (strings_length(texts, i) <= MAX_TEXT_BYTES)
        return strings_length(texts, i);
    return (size_t)(g_utf8_prev_char(text + MAX_TEXT_BYTES) - text);
}

static json_t *word_rows(vocabulary_t *vocabulary, const char *text, size_t length)
{
    json_t *rows = json_array();
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(vocabulary->pattern, text, (gssize)length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match) && json_array_size(rows) < MAX_WORDS;
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(vocabulary->rows, word));
        if (!row) {
            row = vocabulary->words->n;
            strings_add(vocabulary->words, word);
            g_hash_table_insert(vocabulary->rows, g_steal_pointer(&word), GSIZE_TO_POINTER(row));
        }
        json_array_append_new(rows, json_integer((json_int_t)row));
    }
    return rows;
}

static void add_items(json_t *items, const strings_t *texts, vocabulary_t *vocabulary)
{
    for (size_t i = 0; texts && i < texts->n; i++) {
        const char *text = strings_get(texts, i);
        size_t length = useful_length(texts, i);
        json_array_append_new(items, vocabulary ? word_rows(vocabulary, text, length)
                                                : json_stringn(text, length));
    }
}

GBytes *inputs_from_texts(const strings_t *first, const strings_t *second, strings_t *words)
{
    g_autoptr(GRegex) pattern = g_regex_new("\\w+|[^\\w\\s]", 0, 0, NULL);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    vocabulary_t vocabulary = {pattern, rows, words};
    if (words)
        strings_add(words, "");
    json_auto_t *items = json_array();
    add_items(items, first, words ? &vocabulary : NULL);
    add_items(items, second, words ? &vocabulary : NULL);
    char *json = json_dumps(items, JSON_COMPACT);
    return g_bytes_new_take(json, strlen(json));
}
