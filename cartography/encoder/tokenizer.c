#include "cartography/encoder/tokenizer.h"

#include "cartography/encoder/characters.h"

enum {
    WORD_START = 0x2581
};

typedef struct {
    const model_tokenizer_t *tokenizer;
    GArray *ids;
    size_t wanted;
    GString *word;
} encoding_t;

static void clear_added(void *token)
{
    g_free(((added_token_t *)token)->content);
}

model_tokenizer_t *model_tokenizer_new(void)
{
    model_tokenizer_t *self = g_new0(model_tokenizer_t, 1);
    self->added = g_array_new(FALSE, FALSE, sizeof(added_token_t));
    g_array_set_clear_func(self->added, clear_added);
    return self;
}

void model_tokenizer_destroy(model_tokenizer_t **self_p)
{
    model_tokenizer_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->added);
    normalizer_destroy(&self->normalizer);
    subwords_destroy(&self->subwords);
    g_free(self);
}

static bool wants_more(const encoding_t *encoding)
{
    return encoding->ids->len < encoding->wanted;
}

static void end_word(encoding_t *encoding)
{
    GString *word = encoding->word;
    if (word->len)
        subwords_cut(encoding->tokenizer->subwords, word->str, word->len, encoding->ids);
    g_string_truncate(word, 0);
}

static bool is_punctuation(gunichar c)
{
    return c < 0x80 ? g_ascii_ispunct((char)c) : character_is(c, U_GC_P_MASK);
}

static void encode_words(encoding_t *encoding, const char *at, const char *end)
{
    const model_tokenizer_t *self = encoding->tokenizer;
    for (; at < end && wants_more(encoding); at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (self->split_at_spaces && character_is_space(c)) {
            end_word(encoding);
            continue;
        }
        bool alone = self->split_at_punctuation && is_punctuation(c);
        bool is_mark = self->mark_word_starts && (c == ' ' || c == WORD_START);
        if (alone || is_mark)
            end_word(encoding);
        if (self->mark_word_starts && !encoding->word->len)
            g_string_append_unichar(encoding->word, WORD_START);
        if (!is_mark)
            g_string_append_unichar(encoding->word, c);
        if (alone)
            end_word(encoding);
    }
    end_word(encoding);
}

static bool is_word_character(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return c == '_' || g_unichar_isalnum(c) || g_unichar_ismark(c);
}

/* The longest added token at `at`, within the text from `start` to `end`. */
static const added_token_t *added_token_at(const model_tokenizer_t *self, bool normalized,
                                           const char *start, const char *at, const char *end)
{
    const added_token_t *best = NULL;
    const char *best_end = at;
    for (unsigned i = 0; i < self->added->len; i++) {
        const added_token_t *token = &g_array_index(self->added, added_token_t, i);
        if (token->content[0] != *at || token->normalized != normalized)
            continue;
        size_t length = strlen(token->content);
        if (length > (size_t)(best_end - at) && length <= (size_t)(end - at) &&
            memcmp(at, token->content, length) == 0) {
            best = token;
            best_end = at + length;
        }
    }
    if (best && best->whole_word &&
        ((at > start && is_word_character(g_utf8_prev_char(at))) ||
         (best_end < end && is_word_character(best_end))))
        return NULL;
    return best;
}

typedef void encode_fn(encoding_t *encoding, const char *start, const char *end);

/* Emits the added tokens of one kind, and hands what lies between them to `encode_plain`. */
static void split_at_added(encoding_t *encoding, bool normalized, const char *start,
                           const char *end, encode_fn *encode_plain)
{
    const char *plain = start;
    for (const char *at = start; at < end && wants_more(encoding);) {
        const added_token_t *token =
            added_token_at(encoding->tokenizer, normalized, start, at, end);
        if (!token) {
            at = g_utf8_next_char(at);
            continue;
        }
        encode_plain(encoding, plain, token->eats_space_before ? drop_spaces(plain, at) : at);
        g_array_append_val(encoding->ids, token->id);
        at += strlen(token->content);
        plain = at = token->eats_space_after ? skip_spaces(at, end) : at;
    }
    encode_plain(encoding, plain, end);
}

static void encode_raw(encoding_t *encoding, const char *start, const char *end)
{
    g_autoptr(GString) text =
        normalizer_apply(encoding->tokenizer->normalizer, start, (size_t)(end - start));
    split_at_added(encoding, true, text->str, text->str + text->len, encode_words);
}

uint32_t *model_tokenizer_encode(const model_tokenizer_t *self, const char *text, size_t max_tokens,
                                 size_t *n)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    encoding_t encoding = {.tokenizer = self, .ids = ids, .wanted = max_tokens - 1, .word = word};
    g_array_append_val(ids, self->first_id);
    split_at_added(&encoding, false, valid, valid + strlen(valid), encode_raw);
    g_array_set_size(ids, (unsigned)MIN(ids->len, encoding.wanted));
    g_array_append_val(ids, self->last_id);
    *n = ids->len;
    return g_memdup2(ids->data, *n * sizeof(uint32_t));
}
