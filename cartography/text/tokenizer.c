#include "cartography/text/tokenizer.h"

#include "cartography/text/unicode.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

tokenizer_t *tokenizer_new(void)
{
    tokenizer_t *self = g_new0(tokenizer_t, 1);
    self->folded = g_string_new(NULL);
    return self;
}

void tokenizer_destroy(tokenizer_t **self_p)
{
    tokenizer_t *self = *self_p;
    if (!self)
        return;
    ubrk_close(self->words);
    g_string_free(self->folded, TRUE);
    g_free(self->starts);
    g_free(self->ends);
    g_free(self->blocks);
    g_clear_pointer(self_p, g_free);
}

/* Empties the token list and makes room for the folded text's. */
static void reset(tokenizer_t *self)
{
    self->n = 0;
    if (self->folded->len < self->capacity)
        return;
    self->capacity = 2 * self->folded->len + ASCII_BLOCK;
    self->starts = g_renew(uint32_t, self->starts, self->capacity);
    self->ends = g_renew(uint32_t, self->ends, self->capacity);
    self->blocks = g_renew(ascii_block_t, self->blocks, self->capacity / ASCII_BLOCK);
}

static void add_token(tokenizer_t *self, size_t start, size_t end)
{
    self->starts[self->n] = (uint32_t)start;
    self->ends[self->n++] = (uint32_t)end;
}

static bool is_word_char(UChar32 c)
{
    return U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK);
}

/* Han and kana may break anywhere in a line; Thai and its neighbours need a dictionary to. */
static bool lacks_spaces(UChar32 c)
{
    if (c < 0x0e00)
        return false;
    int32_t line_break = u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
    return line_break == U_LB_IDEOGRAPHIC || line_break == U_LB_COMPLEX_CONTEXT;
}

static void add_dictionary_words(tokenizer_t *self, size_t start, size_t end)
{
    UErrorCode status = U_ZERO_ERROR;
    if (!self->words)
        self->words = ubrk_open(UBRK_WORD, "root", NULL, 0, &status);
    UText run = UTEXT_INITIALIZER;
    utext_openUTF8(&run, self->folded->str + start, (int64_t)(end - start), &status);
    ubrk_setUText(self->words, &run, &status);
    g_assert(U_SUCCESS(status));
    for (int32_t from = 0, to; (to = ubrk_next(self->words)) != UBRK_DONE; from = to)
        add_token(self, start + (size_t)from, start + (size_t)to);
    utext_close(&run);
}

static UChar32 read_char(const char *text, size_t *at)
{
    const char *c = text + *at;
    *at += (size_t)(g_utf8_next_char(c) - c);
    return (UChar32)g_utf8_get_char(c);
}

void tokenizer_split_unicode(tokenizer_t *self, const char *text, size_t length)
{
    unicode_fold(text, length, FOLD_COMPATIBLE, self->folded);
    reset(self);
    for (size_t start = 0, end = 0; start < self->folded->len; start = end) {
        UChar32 c = read_char(self->folded->str, &end);
        if (u_isUWhiteSpace(c) || u_charType(c) == U_CONTROL_CHAR)
            continue;
        bool needs_dictionary = false;
        /* The closing NUL is no word character, so the run ends there at the latest. */
        for (size_t next = end; is_word_char(c); c = read_char(self->folded->str, &next)) {
            needs_dictionary |= lacks_spaces(c);
            end = next;
        }
        if (needs_dictionary)
            add_dictionary_words(self, start, end);
        else
            add_token(self, start, end);
    }
}

static size_t add_positions(uint32_t *positions, size_t n, uint64_t bits, size_t block)
{
    for (; bits; bits &= bits - 1)
        positions[n++] = (uint32_t)(block * ASCII_BLOCK) + (uint32_t)__builtin_ctzll(bits);
    return n;
}

void tokenizer_split(tokenizer_t *self, const char *text, size_t length)
{
    /* Padded with at least one space, so that the last token ends inside a block. */
    size_t n_blocks = length / ASCII_BLOCK + 1;
    char *folded = g_string_set_size(self->folded, n_blocks * ASCII_BLOCK)->str;
    memset(folded + (n_blocks - 1) * ASCII_BLOCK, ' ', ASCII_BLOCK);
    memcpy(folded, text, length);
    reset(self);
    if (!kernels()->classify_ascii(folded, n_blocks, self->blocks)) {
        tokenizer_split_unicode(self, text, length);
        return;
    }
    ascii_block_t before = {0};
    size_t n_ends = 0;
    for (size_t b = 0; b < n_blocks; before = self->blocks[b++]) {
        ascii_block_t block = self->blocks[b];
        uint64_t after_word = block.word << 1 | before.word >> 63;
        uint64_t after_symbol = block.symbol << 1 | before.symbol >> 63;
        self->n =
            add_positions(self->starts, self->n, (block.word & ~after_word) | block.symbol, b);
        n_ends = add_positions(self->ends, n_ends, (~block.word & after_word) | after_symbol, b);
    }
}
