#include "workers/models/encoders/word_files.h"

#include "workers/models/encoders/fasttext.h"
#include "workers/models/encoders/limits.h"

#include <float.h>
#include <math.h>

enum {
    MAX_LINE_BYTES = 1 << 17,
    SNIFF_BYTES = 4096,
    EXACT_DIGITS = 15, /* a double holds every number of so many digits */
};

static const char BLANKS[] = " \t\r";

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* Such as "-0.125". These files hold up to a billion numbers, and this is several times as fast as
 * strtod, with the same result: both operands of the division are exact. */
static const char *parse_plain_decimal(const char *at, double *value)
{
    static const double tens[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = *at == '-';
    const char *start = at += negative, *point = NULL;
    uint64_t digits = 0;
    for (; (*at >= '0' && *at <= '9') || (*at == '.' && !point); at++)
        if (*at == '.')
            point = at;
        else
            digits = digits * 10 + (uint64_t)(*at - '0');
    ptrdiff_t n_digits = at - start - (point != NULL);
    if (n_digits == 0 || n_digits > EXACT_DIGITS || (*at && !is_blank(*at)))
        return NULL;
    *value = (negative ? -(double)digits : (double)digits) / tens[point ? at - point - 1 : 0];
    return at;
}

/* Returns the end of the field, or NULL unless all of it is a finite number. */
static const char *parse_number(const char *field, float *number)
{
    double value;
    const char *end = parse_plain_decimal(field, &value);
    if (!end)
        value = g_ascii_strtod(field, (char **)&end);
    if (end == field || (*end && !is_blank(*end)) || !(fabs(value) <= FLT_MAX))
        return NULL;
    *number = (float)value;
    return end;
}

/* A few of GloVe's words have blanks in them, so the word runs up to the first number. */
static const char *end_of_word(const char *line)
{
    const char *end = line + strcspn(line, BLANKS);
    float number;
    for (const char *next; *(next = end + strspn(end, BLANKS)) && !parse_number(next, &number);)
        end = next + strcspn(next, BLANKS);
    return end;
}

static int parse_numbers(const char *at, float numbers[ENCODER_MAX_DIMENSION], size_t *n,
                         err_t *err)
{
    for (*n = 0;; ++*n) {
        while (is_blank(*at))
            at++;
        if (!*at)
            return 0;
        if (*n == ENCODER_MAX_DIMENSION)
            return err_set(err, ERR_LIMIT, "more than %d numbers", ENCODER_MAX_DIMENSION);
        const char *field = at;
        if (!(at = parse_number(field, &numbers[*n])))
            return err_set(err, ERR_INPUT, "\"%.*s\" is not a finite number",
                           (int)MIN(strcspn(field, BLANKS), 40), field);
    }
}

static int read_line(vector_stream_t *stream, word_vectors_t *table, const char *line, err_t *err)
{
    line += strspn(line, BLANKS);
    if (!*line)
        return 0;
    const char *word_end = end_of_word(line);
    float numbers[ENCODER_MAX_DIMENSION];
    size_t n;
    if (parse_numbers(word_end, numbers, &n, err))
        return -1;
    if (n == 0)
        return err_set(err, ERR_INPUT,
                       "expected a word and its numbers, with blanks between them, as in a "
                       "word2vec, GloVe or fastText file");
    table->dimension = table->dimension ?: n;
    if (n != table->dimension)
        return err_set(err, ERR_INPUT, "%zu numbers where the file's vectors have %zu", n,
                       table->dimension);
    float *row = vector_stream_add_row(stream, table, err);
    if (!row)
        return -1;
    memcpy(row, numbers, n * sizeof *row);
    strings_add_bytes(table->words, line, (size_t)(word_end - line));
    return 0;
}

static int read_lines(vector_stream_t *stream, word_vectors_t *table, size_t number, err_t *err)
{
    size_t size;
    const char *head = vector_stream_peek(stream, MAX_LINE_BYTES, &size);
    char line_end = !memchr(head, '\n', size) && memchr(head, '\r', size) ? '\r' : '\n';
    for (; !vector_stream_at_end(stream); number++) {
        const char *line = vector_stream_take_until(stream, line_end, MAX_LINE_BYTES);
        if (!line)
            return err_set(err, ERR_LIMIT, "line %zu is longer than %d KiB", number,
                           MAX_LINE_BYTES >> 10);
        if (read_line(stream, table, line, err))
            return err_prefix(err, "line %zu", number);
    }
    return 0;
}

static int read_binary(vector_stream_t *stream, word_vectors_t *table, size_t n_words, err_t *err)
{
    while (table->words->n < n_words) {
        const char *word = vector_stream_take_until(stream, ' ', MAX_WORD_BYTES);
        if (!word)
            return 0;
        strings_add(table->words, word + strspn(word, "\n")); /* some writers end rows with one */
        if (vector_stream_take_row(stream, table, err))
            return err_prefix(err, "word %zu", table->words->n);
    }
    return 0;
}

static bool looks_binary(vector_stream_t *stream)
{
    size_t size;
    const char *bytes = vector_stream_peek(stream, SNIFF_BYTES, &size);
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)bytes[i] < ' ' && !g_ascii_isspace(bytes[i]))
            return true;
    return false;
}

/* Takes the line "WORDS DIMENSION" if the file starts with one. */
static bool take_counts(vector_stream_t *stream, size_t *n_words, size_t *dimension)
{
    size_t size;
    const char *bytes = vector_stream_peek(stream, SNIFF_BYTES, &size);
    g_autoptr(GRegex) pattern =
        g_regex_new("^\\s*(\\d{1,12})[ \t]+(\\d{1,12})[ \t]*(?:\r*\n|\r)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(pattern, bytes, (gssize)size, 0, 0, &match, NULL))
        return false;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    *n_words = g_ascii_strtoull(groups[1], NULL, 10);
    *dimension = g_ascii_strtoull(groups[2], NULL, 10);
    return vector_stream_take(stream, strlen(groups[0]));
}

static int read_counted(vector_stream_t *stream, word_vectors_t *table, size_t n_words, err_t *err)
{
    if (table->dimension < 1 || table->dimension > ENCODER_MAX_DIMENSION)
        return err_set(err, ERR_LIMIT, "line 1: the dimension must be from 1 to %d",
                       ENCODER_MAX_DIMENSION);
    if (looks_binary(stream) ? read_binary(stream, table, n_words, err)
                             : read_lines(stream, table, 2, err))
        return -1;
    if (table->words->n != n_words)
        return err_set(err, ERR_INPUT, "line 1 announces %zu words, but the file has %zu", n_words,
                       table->words->n);
    return 0;
}

static int read_any(vector_stream_t *stream, word_vectors_t *table, err_t *err)
{
    if (vector_stream_skip(stream, FASTTEXT_MAGIC))
        return fasttext_read(stream, table, err);
    if (vector_stream_skip(stream, "\xff\xfe") || vector_stream_skip(stream, "\xfe\xff"))
        return err_set(err, ERR_INPUT, "it is in UTF-16: save it as UTF-8");
    if (vector_stream_skip(stream, "PK\3\4"))
        return err_set(err, ERR_INPUT, "it is a zip archive: unpack it and name the file inside");
    vector_stream_skip(stream, "\xef\xbb\xbf");
    size_t n_words;
    if (take_counts(stream, &n_words, &table->dimension))
        return read_counted(stream, table, n_words, err);
    if (looks_binary(stream))
        return err_set(err, ERR_INPUT,
                       "it is not a word2vec, GloVe or fastText file; for a transformer, name the "
                       "model's folder");
    return read_lines(stream, table, 1, err);
}

word_vectors_t *word_file_read(const char *path, const progress_t *progress, err_t *err)
{
    OWNED(vector_stream) *stream = vector_stream_open(path, progress, err);
    if (!stream)
        return NULL;
    OWNED(word_vectors) *table = word_vectors_new();
    int rc = read_any(stream, table, err);
    /* A damaged archive is the cause of whatever the reader made of its end. */
    if (vector_stream_check(stream, err) || rc)
        return NULL;
    if (table->words->n == 0) {
        err_set(err, ERR_INPUT, "it holds no word vectors");
        return NULL;
    }
    word_vectors_index(table);
    return g_steal_pointer(&table);
}
