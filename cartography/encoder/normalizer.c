#include "cartography/encoder/normalizer.h"

#include "cartography/encoder/characters.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    DOTTED_CAPITAL_I = 0x130,
    COMBINING_DOT = 0x307,
};

normalizer_t *normalizer_append(normalizer_t **self_p, normalizer_kind_t kind)
{
    while (*self_p)
        self_p = &(*self_p)->next;
    *self_p = g_new0(normalizer_t, 1);
    (*self_p)->kind = kind;
    return *self_p;
}

void normalizer_destroy(normalizer_t **self_p)
{
    while (*self_p) {
        normalizer_t *step = *self_p;
        *self_p = step->next;
        g_free(step->replacement);
        charsmap_destroy(&step->charsmap);
        g_free(step);
    }
}

static void clean_control(gunichar c, GString *out)
{
    bool control = character_is(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
    if (c == '\t' || c == '\n' || c == '\r' || (!control && character_is_space(c)))
        g_string_append_c(out, ' ');
    else if (!control && c != REPLACEMENT_CHARACTER)
        g_string_append_unichar(out, c);
}

static void space_han(gunichar c, GString *out)
{
    static const gunichar blocks[][2] = {
        {0x3400, 0x4dbf},   {0x4e00, 0x9fff},   {0xf900, 0xfaff},   {0x20000, 0x2a6df},
        {0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf}, {0x2f800, 0x2fa1f},
    };
    bool han = false;
    for (size_t i = 0; i < G_N_ELEMENTS(blocks) && c >= blocks[i][0]; i++)
        han = c <= blocks[i][1];
    if (han)
        g_string_append_c(out, ' ');
    g_string_append_unichar(out, c);
    if (han)
        g_string_append_c(out, ' ');
}

static void drop_accents(gunichar c, GString *out)
{
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH] = {c};
    size_t n = 1;
    if (c >= 0x80 && character_is(c, UINT32_MAX))
        n = g_unichar_fully_decompose(c, FALSE, parts, G_N_ELEMENTS(parts));
    for (size_t i = 0; i < n; i++)
        if (!character_is(parts[i], U_GC_MN_MASK))
            g_string_append_unichar(out, parts[i]);
}

/* One character at a time, so a final sigma is not special. */
static void lower_case(gunichar c, GString *out)
{
    g_string_append_unichar(out, (gunichar)u_tolower((UChar32)c));
    if (c == DOTTED_CAPITAL_I)
        g_string_append_unichar(out, COMBINING_DOT);
}

static void map_characters(const GString *text, void (*map)(gunichar, GString *), GString *out)
{
    for (const char *at = text->str; *at; at = g_utf8_next_char(at))
        map(g_utf8_get_char(at), out);
}

static void replace_blank_runs(const char *text, const char *replacement, GString *out)
{
    while (*text) {
        size_t blanks = strspn(text, " ");
        if (blanks >= 2)
            g_string_append(out, replacement);
        else
            g_string_append_c(out, *text);
        text += MAX(blanks, 1);
    }
}

static void apply_step(const normalizer_t *step, const GString *text, GString *out)
{
    const char *start = text->str, *end = start + text->len;
    switch (step->kind) {
    case NORMALIZE_CONTROLS:
        map_characters(text, clean_control, out);
        break;
    case NORMALIZE_SPACE_HAN:
        map_characters(text, space_han, out);
        break;
    case NORMALIZE_DROP_ACCENTS:
        map_characters(text, drop_accents, out);
        break;
    case NORMALIZE_LOWER_CASE:
        map_characters(text, lower_case, out);
        break;
    case NORMALIZE_TRIM_START:
        g_string_append(out, skip_spaces(start, end));
        break;
    case NORMALIZE_TRIM_END:
        g_string_append_len(out, start, drop_spaces(start, end) - start);
        break;
    case NORMALIZE_BLANK_RUNS:
        replace_blank_runs(start, step->replacement, out);
        break;
    case NORMALIZE_CHARSMAP:
        charsmap_apply(step->charsmap, text, out);
        break;
    }
}

GString *normalizer_apply(const normalizer_t *self, const char *text, size_t length)
{
    GString *current = g_string_new_len(text, (gssize)length);
    for (const normalizer_t *step = self; step; step = step->next) {
        g_autoptr(GString) before = current;
        current = g_string_sized_new(before->len);
        apply_step(step, before, current);
    }
    return current;
}
