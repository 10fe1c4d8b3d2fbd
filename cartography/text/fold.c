#include "cartography/text/fold.h"

#include "cartography/kernels/kernels.h"
#include "cartography/text/unicode.h"

#include <unicode/uchar.h>
#include <xxhash.h>

enum {
    QUICK_BLOCKS = 64
};

/* Most texts need only their capitals lowered: ASCII, with single spaces between the words. */
static bool fold_quickly(const char *text, size_t length, char *folded)
{
    size_t n_blocks = length / ASCII_BLOCK + 1;
    ascii_block_t blocks[QUICK_BLOCKS];
    if (length == 0 || n_blocks > QUICK_BLOCKS || text[length - 1] == ' ')
        return false;
    memset(folded + (n_blocks - 1) * ASCII_BLOCK, '.', ASCII_BLOCK);
    memcpy(folded, text, length);
    if (!kernels()->classify_ascii(folded, n_blocks, blocks))
        return false;
    uint64_t after_space = 1;
    for (size_t b = 0; b < n_blocks; b++) {
        uint64_t space = blocks[b].space;
        if (~(blocks[b].word | blocks[b].symbol | space) || space & (space << 1 | after_space))
            return false;
        after_space = space >> 63;
    }
    return true;
}

static void collapse_space(GString *text)
{
    size_t kept = 0;
    bool pending = false;
    for (const char *at = text->str, *end = at + text->len, *next; at < end; at = next) {
        next = g_utf8_next_char(at);
        if (u_isUWhiteSpace((UChar32)g_utf8_get_char(at))) {
            pending = kept > 0;
            continue;
        }
        if (pending)
            text->str[kept++] = ' ';
        pending = false;
        while (at < next)
            text->str[kept++] = *at++;
    }
    g_string_truncate(text, kept);
}

uint64_t text_fingerprint(const char *text, size_t length)
{
    char quick[QUICK_BLOCKS * ASCII_BLOCK];
    if (fold_quickly(text, length, quick))
        return XXH3_64bits(quick, length);
    g_autoptr(GString) folded = g_string_new(NULL);
    unicode_fold(text, length, FOLD_CANONICAL, folded);
    collapse_space(folded);
    return XXH3_64bits(folded->str, folded->len);
}
