#include "sampler/formats/parse/json_row.h"

#include "sampler/formats/limits.h"

#include <errno.h>
#include <math.h>

typedef struct {
    const char *start, *at, *end;
    char *out; /* where rewritten values go */
    bool too_deep;
} scan_t;

/* The next byte that is not a space, or NUL at the end. */
static inline char peek(scan_t *s)
{
    for (; s->at < s->end; s->at++)
        if (*s->at > ' ' || (*s->at != ' ' && *s->at != '\n' && *s->at != '\t' && *s->at != '\r'))
            return *s->at;
    return '\0';
}

static inline bool take(scan_t *s, char byte)
{
    bool found = peek(s) == byte;
    s->at += found;
    return found;
}

static void emit(scan_t *s, span_t bytes)
{
    s->out = mempcpy(s->out, bytes.bytes, bytes.length);
}

static bool take_word(scan_t *s, const char *word)
{
    bool found = span_starts_with(span_between(s->at, s->end), word);
    s->at += found ? strlen(word) : 0;
    return found;
}

/* The XXXX of \uXXXX, or 0. */
static gunichar take_code_unit(scan_t *s)
{
    gunichar unit = 0;
    if (!take_word(s, "\\u") || s->end - s->at < 4)
        return 0;
    for (int i = 0; i < 4; i++) {
        int digit = g_ascii_xdigit_value(*s->at++);
        if (digit < 0)
            return 0;
        unit = unit << 4 | (gunichar)digit;
    }
    return unit;
}

static bool unescape(scan_t *s)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = s->end - s->at > 1 ? memchr(letters, s->at[1], sizeof letters - 1) : NULL;
    if (letter) {
        *s->out++ = meanings[letter - letters];
        s->at += 2;
        return true;
    }
    gunichar c = take_code_unit(s);
    if (c >> 10 == 0xd800 >> 10) {
        gunichar low = take_code_unit(s);
        c = low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff)) : 0;
    }
    if (!c || !g_unichar_validate(c))
        return false;
    s->out += g_unichar_to_utf8(c, s->out);
    return true;
}

static inline const char *end_of_plain(const scan_t *s)
{
    return span_find_special(span_between(s->start, s->end), s->at, '"', '\\');
}

static bool scan_escaped_string(scan_t *s, span_t *value)
{
    const char *start = s->out;
    for (;;) {
        const char *stop = end_of_plain(s);
        emit(s, span_between(s->at, stop));
        s->at = stop;
        if (stop == s->end || *stop != '\\')
            break;
        if (!unescape(s))
            return false;
    }
    *value = span_between(start, s->out);
    return take_word(s, "\"");
}

G_ALWAYS_INLINE static inline bool scan_string(scan_t *s, span_t *value)
{
    if (!take(s, '"'))
        return false;
    const char *stop = end_of_plain(s);
    if (stop == s->end || *stop != '"')
        return scan_escaped_string(s, value);
    *value = span_between(s->at, stop);
    s->at = stop + 1;
    return true;
}

static bool take_digits(scan_t *s)
{
    const char *start = s->at;
    while (s->at < s->end && g_ascii_isdigit(*s->at))
        s->at++;
    return s->at > start;
}

static bool jansson_can_hold(span_t number, bool whole)
{
    g_autofree char *digits = span_copy(number);
    errno = 0;
    if (!whole)
        return isfinite(g_ascii_strtod(digits, NULL));
    g_ascii_strtoll(digits, NULL, 10);
    return errno == 0;
}

static bool scan_number(scan_t *s, field_t *field)
{
    const char *start = s->at;
    take_word(s, "-");
    if (!take_word(s, "0") && !take_digits(s))
        return false;
    bool fraction = take_word(s, ".");
    if (fraction && !take_digits(s))
        return false;
    bool exponent = take_word(s, "e") || take_word(s, "E");
    if (exponent && !take_word(s, "+"))
        take_word(s, "-");
    if (exponent && !take_digits(s))
        return false;
    field->value = span_between(start, s->at);
    bool small = !exponent && field->value.length < (fraction ? 300 : 19);
    bool fits = small || jansson_can_hold(field->value, !fraction && !exponent);
    field->kind = fits ? FIELD_LITERAL : FIELD_STRING;
    return true;
}

static bool scan_literal(scan_t *s, field_t *field)
{
    const char *start = s->at;
    if (take_word(s, "Infinity") || take_word(s, "-Infinity")) {
        field->kind = FIELD_STRING;
        field->value = span_between(start, s->at);
        return true;
    }
    bool null = take_word(s, "null") || take_word(s, "NaN");
    if (!null && !take_word(s, "true") && !take_word(s, "false"))
        return scan_number(s, field);
    field->kind = null ? FIELD_NULL : FIELD_LITERAL;
    field->value = span_between(start, null ? start : s->at);
    return true;
}

static bool copy_string(scan_t *s)
{
    char *out = s->out;
    peek(s);
    const char *start = s->at;
    span_t unused;
    if (!scan_string(s, &unused))
        return false;
    s->out = out;
    emit(s, span_between(start, s->at));
    return true;
}

static bool copy_mark(scan_t *s, char mark)
{
    bool found = take(s, mark);
    if (found)
        *s->out++ = mark;
    return found;
}

static bool copy_literal(scan_t *s)
{
    field_t field;
    if (!scan_literal(s, &field))
        return false;
    span_t quote = span_of(field.kind == FIELD_STRING ? "\"" : "");
    emit(s, quote);
    emit(s, field.kind == FIELD_NULL ? span_of("null") : field.value);
    emit(s, quote);
    return true;
}

/* Checks a value and copies it without its spaces. */
static bool copy_value(scan_t *s, int depth)
{
    char open = peek(s), close = open == '{' ? '}' : ']';
    if (open != '{' && open != '[')
        return open == '"' ? copy_string(s) : copy_literal(s);
    s->too_deep = depth > FORMAT_MAX_NESTING;
    if (s->too_deep)
        return false;
    copy_mark(s, open);
    if (copy_mark(s, close))
        return true;
    do {
        if (open == '{' && !(copy_string(s) && copy_mark(s, ':')))
            return false;
        if (!copy_value(s, depth + 1))
            return false;
    } while (copy_mark(s, ','));
    return copy_mark(s, close);
}

static inline bool scan_value(scan_t *s, field_t *field)
{
    char first = peek(s);
    if (first == '"') {
        field->kind = FIELD_STRING;
        return scan_string(s, &field->value);
    }
    if (first != '{' && first != '[')
        return scan_literal(s, field);
    const char *start = s->out;
    bool valid = copy_value(s, 2);
    field->kind = FIELD_NESTED;
    field->value = span_between(start, s->out);
    return valid;
}

static bool scan_row(scan_t *s, record_t *record)
{
    field_t field;
    if (!take(s, '{')) {
        if (!scan_string(s, &field.value))
            return false;
        record_add(record, span_of("text"), field.value, FIELD_STRING);
        return !peek(s);
    }
    if (take(s, '}'))
        return !peek(s);
    do {
        if (record->n == FORMAT_MAX_COLUMNS || !scan_string(s, &field.name) || !take(s, ':') ||
            !scan_value(s, &field))
            return false;
        record_add(record, field.name, field.value, field.kind);
        if (record->enough.length && span_equal(field.name, record->enough) &&
            !span_is_blank(field.value))
            return true;
    } while (take(s, ','));
    return take(s, '}') && !peek(s);
}

static int explain(span_t text, err_t *err)
{
    json_error_t problem;
    json_auto_t *value = json_loadb(text.bytes, text.length, JSON_DECODE_ANY, &problem);
    if (value)
        return err_set(err, ERR_INPUT, "a row must be a JSON object, such as {\"text\": \"...\"}");
    if (json_error_code(&problem) == json_error_null_character)
        return err_set(err, ERR_INPUT, "a string holds the NUL character, \\u0000");
    g_autofree char *cause = g_utf8_make_valid(problem.text, -1);
    return err_set(err, ERR_INPUT, "not valid JSON: %s", cause);
}

int json_row_scan(span_t text, record_t *record, err_t *err)
{
    /* Rewriting at most doubles a value. */
    scan_t s = {text.bytes, text.bytes, span_end(text), record_reset(record, 2 * text.length)};
    if (scan_row(&s, record))
        return 0;
    if (s.too_deep)
        return err_set(err, ERR_LIMIT, "JSON is nested deeper than the limit of %d levels",
                       FORMAT_MAX_NESTING);
    if (record->n == FORMAT_MAX_COLUMNS)
        return err_set(err, ERR_LIMIT, "more keys than the limit of %d", FORMAT_MAX_COLUMNS);
    return explain(text, err);
}

const char *json_value_end(const char *at, const char *end, size_t *lines)
{
    size_t depth = 0;
    *lines = 0;
    while (at < end) {
        char byte = *at++;
        if (byte == '"') {
            while ((at = span_find_special(span_between(at, end), at, '"', '\\')) < end - 1 &&
                   *at == '\\')
                at += 2;
            if (at == end || *at == '\\')
                return NULL;
            if (*at++ != '"')
                return at;
        }
        *lines += byte == '\n';
        depth += byte == '{' || byte == '[';
        depth -= depth && (byte == '}' || byte == ']');
        if (!depth)
            return at;
    }
    return NULL;
}
