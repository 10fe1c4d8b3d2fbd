#include "cartography/text/unicode.h"

#include <unicode/unorm2.h>
#include <unicode/ustring.h>

typedef struct {
    UChar *units;
    int32_t length;
} utf16_t;

/* Normalizes, or folds case where `normalizer` is NULL. A second try knows the size it needs. */
static void transform(utf16_t *text, const UNormalizer2 *normalizer)
{
    for (int32_t capacity = text->length + 16;;) {
        UErrorCode status = U_ZERO_ERROR;
        UChar *out = g_new(UChar, (size_t)capacity);
        capacity = normalizer ? unorm2_normalize(normalizer, text->units, text->length, out,
                                                 capacity, &status)
                              : u_strFoldCase(out, capacity, text->units, text->length,
                                              U_FOLD_CASE_DEFAULT, &status);
        if (U_SUCCESS(status)) {
            g_free(text->units);
            *text = (utf16_t){out, capacity};
            return;
        }
        g_assert(status == U_BUFFER_OVERFLOW_ERROR);
        g_free(out);
    }
}

void unicode_fold(const char *text, size_t length, fold_kind_t kind, GString *out)
{
    UErrorCode status = U_ZERO_ERROR;
    utf16_t wide = {g_new(UChar, length + 1), 0};
    u_strFromUTF8WithSub(wide.units, (int32_t)length + 1, &wide.length, text, (int32_t)length,
                         0xfffd, NULL, &status);
    if (kind == FOLD_COMPATIBLE) {
        transform(&wide, unorm2_getNFKCCasefoldInstance(&status));
    } else {
        transform(&wide, unorm2_getNFCInstance(&status));
        transform(&wide, NULL);
    }
    int32_t size;
    g_string_set_size(out, (size_t)wide.length * 3);
    u_strToUTF8(out->str, (int32_t)out->len + 1, &size, wide.units, wide.length, &status);
    g_assert(U_SUCCESS(status));
    g_string_truncate(out, (size_t)size);
    g_free(wide.units);
}
