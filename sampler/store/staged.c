/* A staged part is three keys: its shard and vectors as they will be published, and its "keys". */
#include "sampler/store/staged.h"

#include "cartography/text/fold.h"
#include "proto/message.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/targets.h"

#include <math.h>
#include <xxhash.h>

static bool is_blank(const char *text)
{
    while (*text && g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return !*text;
}

static bool is_json_object(const char *text)
{
    json_auto_t *value = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    return json_is_object(value);
}

/* The reader gives only sound items, but any client may send a part. */
static const char *item_problem(const items_t *items, size_t i)
{
    const strings_t *columns[] = {items->texts, items->metadata, items->labels, items->ids,
                                  items->annotators};
    const size_t limits[] = {FORMAT_MAX_TEXT, FORMAT_MAX_TEXT, FORMAT_MAX_TEXT, FORMAT_MAX_NAME,
                             FORMAT_MAX_NAME};
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
        size_t length = strings_length(columns[c], i);
        if (length > limits[c])
            return "a text, its metadata or a label has over 1 MB, or an id or a name over 1 KB";
        if (!g_utf8_validate_len(strings_get(columns[c], i), length, NULL))
            return "the row is not UTF-8, or holds a NUL";
    }
    item_t item = items_get(items, i);
    if (!*item.id || is_blank(item.text))
        return "an item needs an id and a text";
    bool as_before = i > 0 && strcmp(item.metadata, strings_get(items->metadata, i - 1)) == 0;
    if (*item.metadata && !as_before && !is_json_object(item.metadata))
        return "the metadata is not a JSON object";
    return NULL;
}

static int check_part(const import_part_t *part, err_t *err)
{
    size_t n = part->items->n, size;
    const uint8_t *vectors = g_bytes_get_data(part->vectors, &size);
    if (n == 0 || n > SHARD_ROWS)
        return err_set(err, ERR_LIMIT, "a part must have from 1 to %d items", SHARD_ROWS);
    if (size % (4 * n) != 0 || size / (4 * n) > IMPORT_MAX_DIMENSION)
        return err_set(err, ERR_INPUT, "each item needs one vector, of at most %d numbers",
                       IMPORT_MAX_DIMENSION);
    for (size_t at = 0; at < size; at += 4) {
        float value;
        memcpy(&value, vectors + at, 4);
        if (!isfinite(value))
            return err_set(err, ERR_INPUT, "a vector holds a number that is not finite");
    }
    for (size_t i = 0; i < n; i++) {
        const char *problem = item_problem(part->items, i);
        if (problem)
            return err_set(err, ERR_INPUT, "%s, line %zu: %s", part->source, part->items->lines[i],
                           problem);
    }
    return 0;
}

static GBytes *pack_keys(const import_part_t *part)
{
    const items_t *items = part->items;
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    g_autofree row_key_t *keys = g_new(row_key_t, items->n);
    OWNED(strings) *labels = strings_new();
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        size_t length = strings_length(items->texts, i);
        keys[i] = (row_key_t){index_hash(sha1, item.id, strings_length(items->ids, i)),
                              text_fingerprint(item.text, length),
                              (uint32_t)XXH3_64bits(item.text, length), (uint32_t)item.line};
        strings_add(labels, item.inherited ? "" : item.label);
    }
    GByteArray *out = g_byte_array_new();
    bool labeled = labels->starts[labels->n] > labels->n;
    pack_string(out, part->source);
    pack_u32(out, (uint32_t)(g_bytes_get_size(part->vectors) / (4 * items->n)));
    pack_u32(out, items->sparse_pairs);
    pack_u32(out, (uint32_t)items->n);
    pack_array(out, keys, items->n, sizeof *keys);
    pack_u32(out, labeled);
    if (labeled) {
        strings_pack(labels, out);
        strings_pack(items->annotators, out);
    }
    return g_byte_array_free_to_bytes(out);
}

static json_t *key_name(const char *kind, size_t number)
{
    return json_sprintf("%s:%zu", kind, number);
}

int import_stage(const upload_t *upload, size_t number, const import_part_t *part, err_t *err)
{
    if (check_part(part, err) < 0)
        return -1;
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, shard_pack(part->items->ids, part->items->texts, part->items->metadata));
    g_ptr_array_add(blobs, g_bytes_ref(part->vectors));
    g_ptr_array_add(blobs, pack_keys(part));
    json_t *names = json_pack("[o, o, o]", key_name("shard", number), key_name("vectors", number),
                              key_name("keys", number));
    return upload_put(upload, names, blobs, err);
}

static int unpack_part(staged_t *self, GBytes *bytes, err_t *err)
{
    staged_part_t *part = &self->parts[self->n_parts++];
    unpack_t in = unpack_start(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    part->source = unpack_string(&in);
    size_t dimension = unpack_u32(&in);
    bool sparse_pairs = unpack_u32(&in);
    part->first = self->keys->len;
    part->n = unpack_u32(&in);
    g_autofree row_key_t *keys = unpack_array(&in, part->n, sizeof *keys);
    if (unpack_u32(&in)) {
        part->labels = strings_unpack(&in);
        part->annotators = strings_unpack(&in);
    }
    if (unpack_finish(&in, "staged part", err) < 0)
        return -1;
    if (self->n_parts > 1 && dimension != self->dimension)
        return err_set(err, ERR_INPUT, "the parts of an import have vectors of different sizes");
    if (self->n_parts > 1 && sparse_pairs != self->sparse_pairs)
        return err_set(err, ERR_INPUT, "%s: a project holds texts or LIBSVM rows, not both",
                       part->source);
    if (part->first + part->n > IMPORT_MAX_ROWS)
        return err_set(err, ERR_LIMIT, "one import adds at most %d rows", IMPORT_MAX_ROWS);
    self->dimension = dimension;
    self->sparse_pairs = sparse_pairs;
    g_array_append_vals(self->keys, keys, (guint)part->n);
    return 0;
}

staged_t *staged_read(const upload_t *upload, size_t n_parts, err_t *err)
{
    OWNED(staged) *self = g_new0(staged_t, 1);
    self->parts = g_new0(staged_part_t, n_parts);
    self->keys = g_array_new(FALSE, FALSE, sizeof(row_key_t));
    for (size_t i = 0; i < n_parts; i++) {
        g_autoptr(GPtrArray) blobs = upload_get(upload, json_pack("[o]", key_name("keys", i)), err);
        if (!blobs || unpack_part(self, blobs->pdata[0], err) < 0)
            return NULL;
    }
    return g_steal_pointer(&self);
}

void staged_destroy(staged_t **self_p)
{
    staged_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t i = 0; i < self->n_parts; i++) {
        g_free(self->parts[i].source);
        strings_destroy(&self->parts[i].labels);
        strings_destroy(&self->parts[i].annotators);
    }
    g_free(self->parts);
    g_array_unref(self->keys);
    g_free(self);
}

const char *staged_task(const staged_t *self)
{
    OWNED(strings) *labels = strings_new();
    for (const staged_part_t *part = self->parts; part < self->parts + self->n_parts; part++)
        for (size_t i = 0; part->labels && i < part->n; i++)
            strings_add(labels, strings_get(part->labels, i));
    return task_name(labels_task(labels));
}

shard_t *staged_read_shard(const upload_t *upload, size_t number, err_t *err)
{
    json_t *names = json_pack("[o, o]", key_name("shard", number), key_name("vectors", number));
    g_autoptr(GPtrArray) blobs = upload_get(upload, names, err);
    g_autoptr(GBytes) no_groups = g_bytes_new(NULL, 0);
    return blobs ? shard_unpack(blobs->pdata[0], no_groups, blobs->pdata[1], err) : NULL;
}
