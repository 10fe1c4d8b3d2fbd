#include "sampler/formats/npy.h"

#include "cartography/encoder/tensor.h"
#include "sampler/formats/file.h"
#include "sampler/formats/source.h"
#include "sampler/formats/span.h"

#include <float.h>
#include <math.h>

#define MAGIC "\x93NUMPY"

enum {
    PREFIX_BYTES = 8, /* the magic and the version */
    MAX_HEADER = 1 << 16,
    BLOCK_VALUES = 1 << 13,
};

typedef struct {
    size_t value_size, n_rows, n_columns;
    bool fortran_order;
} header_t;

static int read_exactly(source_t *source, void *out, size_t size, err_t *err)
{
    ssize_t n = source_read(source, out, size, err);
    if (n >= 0 && (size_t)n < size)
        return err_set(err, ERR_INPUT, "%s is cut short", source->name);
    return n < 0 ? -1 : 0;
}

static char *read_header_text(source_t *source, err_t *err)
{
    char prefix[PREFIX_BYTES] = {0};
    if (source_read(source, prefix, sizeof prefix, err) < 0)
        return NULL;
    int version = (unsigned char)prefix[strlen(MAGIC)];
    if (memcmp(prefix, MAGIC, strlen(MAGIC)) != 0 || version < 1 || version > 3) {
        err_set(err, ERR_INPUT, "%s is %s; save one array with numpy.save", source->name,
                memcmp(prefix, "PK", 2) == 0 ? "a zip of arrays (.npz)" : "not a .npy file");
        return NULL;
    }
    uint32_t length = 0;
    if (read_exactly(source, &length, version == 1 ? 2 : 4, err) < 0)
        return NULL;
    if (length > MAX_HEADER) {
        err_set(err, ERR_LIMIT, "%s: the header is past the limit of %d bytes", source->name,
                MAX_HEADER);
        return NULL;
    }
    g_autofree char *text = g_malloc0(length + 1);
    return read_exactly(source, text, length, err) < 0 ? NULL : g_utf8_make_valid(text, -1);
}

/* What `pattern` captures of the value of `key` in a Python dict, or NULL. Caller frees. */
static char *value_of(const char *dict, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, dict, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Python 2 wrote an L after each number. */
static bool parse_shape(char *shape, header_t *header)
{
    span_t rest = span_of(g_strdelimit(shape, ",L", ' '));
    guint64 sizes[2];
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *digits = span_copy(span_next_word(&rest));
        if (!g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT32, &sizes[i], NULL))
            return false;
    }
    header->n_rows = sizes[0];
    header->n_columns = sizes[1];
    return header->n_columns && !span_next_word(&rest).length;
}

static int parse_header(const char *text, header_t *header, err_t *err)
{
    g_autofree char *type = value_of(text, "descr", "['\"]([^'\"]{1,16})['\"]");
    g_autofree char *order = value_of(text, "fortran_order", "(True|False)");
    g_autofree char *shape = value_of(text, "shape", "\\(([0-9L, ]{0,80})\\)");
    if (!order || !shape)
        return err_set(err, ERR_INPUT, "the header is damaged");
    if (!type || !span_is_among(span_of(type), " <f2 <f4 <f8 "))
        return err_set(err, ERR_INPUT,
                       "it holds %s, and not 16, 32 or 64-bit floats; save array.astype('float32')",
                       type ? type : "records");
    header->value_size = (size_t)(type[2] - '0');
    header->fortran_order = *order == 'T';
    g_autofree char *words = g_strdup(shape);
    if (!parse_shape(words, header))
        return err_set(err, ERR_INPUT, "the shape must be (items, dimensions), and is (%s)", shape);
    return 0;
}

static int read_block(source_t *source, size_t value_size, size_t n, float *out, err_t *err)
{
    double block[BLOCK_VALUES];
    if (read_exactly(source, block, n * value_size, err) < 0)
        return -1;
    if (value_size == sizeof(double)) {
        for (size_t i = 0; i < n; i++)
            out[i] = fabs(block[i]) <= FLT_MAX ? (float)block[i] : NAN;
        return 0;
    }
    tensor_t view = {(uint8_t *)block, value_size == 2 ? TENSOR_F16 : TENSOR_F32, 1, n};
    tensor_read(&view, 0, 1, out);
    return 0;
}

/* Memory grows with the values that arrive, whatever the header claims. */
static int read_values(npy_t *self, source_t *source, const header_t *header, err_t *err)
{
    size_t total = self->n_rows * self->n_columns, capacity = 0;
    for (size_t done = 0, n; done < total; done += n) {
        n = MIN(total - done, BLOCK_VALUES);
        if (done + n > capacity) {
            capacity = MIN(total, 2 * (done + n));
            self->values = g_renew(float, self->values, capacity);
        }
        if (read_block(source, header->value_size, n, self->values + done, err) < 0)
            return -1;
        for (size_t i = done; i < done + n; i++)
            if (!isfinite(self->values[i]))
                return err_set(err, ERR_INPUT, "%s: row %zu (from 0) holds NaN or infinity",
                               source->name,
                               header->fortran_order ? i % self->n_rows : i / self->n_columns);
    }
    char more;
    ssize_t n = source_read(source, &more, 1, err);
    return n > 0 ? err_set(err, ERR_INPUT, "%s: more data follows the array", source->name)
                 : (int)n;
}

static void transpose(npy_t *self)
{
    g_autofree float *by_column = self->values;
    self->values = g_new(float, self->n_rows * self->n_columns);
    for (size_t row = 0; row < self->n_rows; row++)
        for (size_t column = 0; column < self->n_columns; column++)
            self->values[row * self->n_columns + column] = by_column[column * self->n_rows + row];
}

npy_t *npy_parse(const char *name, GBytes *content, err_t *err)
{
    OWNED(source) *source = source_open(name, content, err);
    g_autofree char *text = source ? read_header_text(source, err) : NULL;
    header_t header = {0};
    if (!text)
        return NULL;
    if (parse_header(text, &header, err) < 0) {
        err_prefix(err, "%s", source->name);
        return NULL;
    }
    OWNED(npy) *self = g_new(npy_t, 1);
    *self = (npy_t){header.n_rows, header.n_columns};
    if (read_values(self, source, &header, err) < 0)
        return NULL;
    if (header.fortran_order && self->values)
        transpose(self);
    return g_steal_pointer(&self);
}

npy_t *npy_read(const char *path, err_t *err)
{
    return npy_parse(path, NULL, err);
}

void npy_destroy(npy_t **self_p)
{
    if (*self_p)
        g_free((*self_p)->values);
    g_clear_pointer(self_p, g_free);
}

int npy_write(const char *path, const float *values, size_t n_rows, size_t n_columns, err_t *err)
{
    OWNED(output) *output = output_open(path, err);
    if (!output)
        return -1;
    g_autofree char *dict = g_strdup_printf(
        "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }", n_rows, n_columns);
    /* The values start at byte 128, a multiple of 64. */
    int length = 128 - PREFIX_BYTES - 2;
    fprintf(output_stream(output), MAGIC "%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, dict);
    if (n_rows)
        fwrite(values, n_columns * sizeof *values, n_rows, output_stream(output));
    return output_commit(output, err);
}
