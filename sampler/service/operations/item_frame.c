#include "sampler/service/operations/item_frame.h"

GBytes *item_frame_pack(const items_t *items)
{
    const strings_t *columns[] = {items->ids, items->texts, items->labels, items->metadata,
                                  items->annotators};
    GByteArray *out = g_byte_array_new();
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        strings_pack(columns[c], out);
    for (size_t i = 0; i < items->n; i++)
        pack_u32(out, (uint32_t)items->lines[i]);
    pack_array(out, items->inherited, items->n, 1);
    pack_u32(out, items->sparse_pairs);
    return g_byte_array_free_to_bytes(out);
}

items_t *item_frame_unpack(GBytes *frame, err_t *err)
{
    unpack_t in = unpack_start(g_bytes_get_data(frame, NULL), g_bytes_get_size(frame));
    OWNED(items) *items = g_new0(items_t, 1);
    strings_t **columns[] = {&items->ids, &items->texts, &items->labels, &items->metadata,
                             &items->annotators};
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
        *columns[c] = strings_unpack(&in);
        unpack_require(&in, *columns[c] && items->ids && (*columns[c])->n == items->ids->n);
    }
    size_t n = in.failed ? 0 : items->ids->n;
    g_autofree uint32_t *lines = unpack_array(&in, n, sizeof *lines);
    g_autofree uint8_t *inherited = unpack_array(&in, n, 1);
    items->sparse_pairs = unpack_u32(&in) != 0;
    if (unpack_finish(&in, "frame of items", err) < 0)
        return NULL;
    items->n = items->capacity = n;
    items->lines = g_new(size_t, n);
    items->inherited = g_new(bool, n);
    for (size_t i = 0; i < n; i++) {
        items->lines[i] = lines[i];
        items->inherited[i] = inherited[i] != 0;
    }
    return g_steal_pointer(&items);
}

json_t *item_metadata_json(const char *metadata)
{
    json_t *object = json_loads(metadata, 0, NULL);
    /* jansson refuses an integer past 64 bits. */
    object = object ? object : json_loads(metadata, JSON_DECODE_INT_AS_REAL, NULL);
    return object ? object : json_object();
}
