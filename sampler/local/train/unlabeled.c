/* Fingerprints are hashes, so the texts with the lowest ones are a random sample. */
#include "sampler/local/train/unlabeled.h"

#include "cartography/text/fold.h"
#include "proto/params.h"
#include "sampler/formats/read/reader.h"

typedef struct {
    uint64_t fingerprint;
    uint32_t position;
    char text[];
} entry_t;

static int compare_fingerprints(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static entry_t *highest(GTree *lowest)
{
    return g_tree_node_key(g_tree_node_last(lowest));
}

/* Of copies that differ in case or spacing, the first in byte order stays. */
static void offer(GTree *lowest, size_t most, uint64_t fingerprint, const char *text,
                  size_t position)
{
    bool is_full = (size_t)g_tree_nnodes(lowest) == most;
    if (is_full && fingerprint > highest(lowest)->fingerprint)
        return;
    const entry_t *copy = g_tree_lookup(lowest, &fingerprint);
    if (copy && strcmp(copy->text, text) <= 0)
        return;
    if (!copy && is_full)
        g_tree_remove(lowest, highest(lowest));
    size_t size = strlen(text) + 1;
    entry_t *entry = g_malloc(sizeof *entry + size);
    entry->fingerprint = fingerprint;
    entry->position = (uint32_t)position;
    memcpy(entry->text, text, size);
    g_tree_replace(lowest, entry, entry);
}

static uint64_t fingerprint_of(const strings_t *texts, size_t i)
{
    return text_fingerprint(strings_get(texts, i), strings_length(texts, i));
}

static void take_sample(unlabeled_t *self, GTree *lowest, size_t most)
{
    self->positions = g_new(uint32_t, (size_t)g_tree_nnodes(lowest) + 1);
    for (GTreeNode *node = g_tree_node_first(lowest); node; node = g_tree_node_next(node)) {
        const entry_t *entry = g_tree_node_key(node);
        self->positions[self->texts->n] = entry->position;
        strings_add(self->texts, entry->text);
    }
    self->share = self->texts->n < most ? 1 : (double)highest(lowest)->fingerprint / 0x1p64;
}

unlabeled_t *unlabeled_read(const json_t *options, const strings_t *known, size_t most,
                            const progress_t *progress, err_t *err)
{
    g_autofree uint64_t *fingerprints = g_new(uint64_t, known->n + 1);
    g_autoptr(GHashTable) left_out = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < known->n; i++) {
        fingerprints[i] = fingerprint_of(known, i);
        g_hash_table_add(left_out, &fingerprints[i]);
    }
    read_options_t reading = read_options(options, READ_POOL);
    OWNED(reader) *reader = reader_open(params_string(options, "pool"), &reading, err);
    OWNED(unlabeled) *self = g_new(unlabeled_t, 1);
    *self = (unlabeled_t){.texts = strings_new()};
    g_autoptr(GTree) lowest = g_tree_new_full(compare_fingerprints, NULL, g_free, NULL);
    for (;;) {
        OWNED(items) *items = NULL;
        if (!reader || reader_next(reader, &items, err) < 0)
            return NULL;
        if (!items)
            break;
        self->sparse_pairs = items->sparse_pairs;
        for (size_t i = 0; i < items->n; i++, self->n_read++) {
            uint64_t fingerprint = fingerprint_of(items->texts, i);
            if (!g_hash_table_contains(left_out, &fingerprint))
                offer(lowest, most, fingerprint, strings_get(items->texts, i), self->n_read);
        }
    }
    progress_notes(progress, reader_notes(reader));
    take_sample(self, lowest, most);
    return g_steal_pointer(&self);
}

void unlabeled_destroy(unlabeled_t **self_p)
{
    g_autofree unlabeled_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->texts);
    g_free(self->positions);
}
