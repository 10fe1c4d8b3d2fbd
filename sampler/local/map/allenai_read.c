/* Maps from any model, through the files of allenai/cartography. */
#include "sampler/formats/label.h"
#include "sampler/formats/read/grid.h"
#include "sampler/local/map/allenai.h"
#include "sampler/local/map/atlas.h"

#include <math.h>

enum {
    MAX_LOGITS = 1 << 29
};

/* The items of epoch 0, and what the epochs so far say of them. */
typedef struct {
    GHashTable *places; /* guid to one past its index */
    items_t *items;
    uint32_t *golds;
    uint32_t *seen; /* the number of epochs that have the item */
    uint32_t *last; /* one past the last of those */
    float *logits;  /* epochs x n x width */
    uint32_t epochs, width;
} dynamics_t;

static void dynamics_clear(dynamics_t *self)
{
    g_hash_table_unref(self->places);
    items_destroy(&self->items);
    g_free(self->golds);
    g_free(self->seen);
    g_free(self->last);
    g_free(self->logits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dynamics_t, dynamics_clear)

static int find_columns(const grid_t *grid, const char *const *names, const strings_t **columns,
                        err_t *err)
{
    if (grid->n_rows == 0)
        return err_set(err, ERR_INPUT, "has no rows");
    for (; *names; names++) {
        if (!(*columns++ = grid_column(grid, *names))) {
            g_autofree char *found = grid_names(grid);
            return err_set(err, ERR_INPUT, "needs the key %s, but has %s", *names, found);
        }
    }
    return 0;
}

static int start_items(dynamics_t *self, const strings_t *guids, const char *first_logits,
                       err_t *err)
{
    json_auto_t *logits = json_loads(first_logits, 0, NULL);
    if (json_array_size(logits) < 2 || json_array_size(logits) > TARGETS_MAX_WIDTH)
        return err_set(err, ERR_INPUT,
                       "guid %s: its logits must be a list of 2 to %d finite numbers",
                       strings_get(guids, 0), TARGETS_MAX_WIDTH);
    self->width = (uint32_t)json_array_size(logits);
    for (size_t i = 0; i < guids->n; i++) {
        items_add(self->items, &(item_t){.id = strings_get(guids, i)});
        g_hash_table_insert(self->places, g_strdup(strings_get(guids, i)), GSIZE_TO_POINTER(i + 1));
    }
    self->golds = g_new0(uint32_t, guids->n);
    self->seen = g_new0(uint32_t, guids->n);
    self->last = g_new0(uint32_t, guids->n);
    return 0;
}

static int read_row(dynamics_t *self, const char *guid, const char *gold_text,
                    const char *logits_text, err_t *err)
{
    size_t i = GPOINTER_TO_SIZE(g_hash_table_lookup(self->places, guid));
    double gold;
    if (i-- == 0)
        return err_set(err, ERR_INPUT, "epoch 0 lacks it, and all epochs must have the same items");
    if (!*guid || self->last[i] > self->epochs)
        return err_set(err, ERR_INPUT, "each row of an epoch needs a guid of its own");
    if (!label_score(gold_text, &gold) || gold < 0 || gold >= self->width || gold != floor(gold))
        return err_set(err, ERR_INPUT, "its gold must be a whole number from 0 to %u, not '%s'",
                       self->width - 1, gold_text);
    if (self->epochs && self->golds[i] != (uint32_t)gold)
        return err_set(err, ERR_INPUT, "its gold was %u in epoch 0", self->golds[i]);
    self->golds[i] = (uint32_t)gold;
    self->seen[i]++;
    self->last[i] = self->epochs + 1;

    json_auto_t *logits = json_loads(logits_text, 0, NULL);
    float *out = self->logits + (self->epochs * self->items->n + i) * self->width;
    bool valid = json_array_size(logits) == self->width;
    for (size_t c = 0; c < self->width && valid; c++) {
        double logit = json_number_value(json_array_get(logits, c));
        valid = json_is_number(json_array_get(logits, c)) && fabs(logit) < 1e30;
        out[c] = valid ? (float)logit : 0;
    }
    return valid ? 0
                 : err_set(err, ERR_INPUT, "its logits must be a list of %u finite numbers",
                           self->width);
}

static int read_epoch(dynamics_t *self, const grid_t *grid, err_t *err)
{
    g_autofree char *key = g_strdup_printf("logits_epoch_%u", self->epochs);
    const strings_t *columns[3];
    if (find_columns(grid, (const char *[]){"guid", "gold", key, NULL}, columns, err) < 0 ||
        (self->epochs == 0 && start_items(self, columns[0], strings_get(columns[2], 0), err) < 0))
        return -1;
    size_t size = self->items->n * self->width * (self->epochs + 1);
    if (size > MAX_LOGITS)
        return err_set(err, ERR_LIMIT, "past the limit of %d logits in all", MAX_LOGITS);
    self->logits = g_renew(float, self->logits, size);
    for (size_t r = 0; r < grid->n_rows; r++)
        if (read_row(self, strings_get(columns[0], r), strings_get(columns[1], r),
                     strings_get(columns[2], r), err) < 0)
            return err_prefix(err, "line %zu: guid %s", grid->lines[r], strings_get(columns[0], r));
    self->epochs++;
    return 0;
}

/* Trainers that drop the last batch miss a few items in each epoch. Those are left out. */
static atlas_t *keep_complete(dynamics_t *dynamics, const progress_t *progress)
{
    size_t n = dynamics->items->n, width = dynamics->width, kept = 0;
    atlas_t *self = g_new0(atlas_t, 1);
    self->items = items_new();
    self->classes = strings_new();
    self->targets = targets_new(TASK_CLASSIFY, n, dynamics->width);
    for (unsigned c = 0; c < width; c++) {
        g_autofree char *name = g_strdup_printf("%u", c);
        strings_add(self->classes, name);
    }
    for (size_t at = 0; at < dynamics->epochs * n; at++) {
        if (dynamics->seen[at % n] < dynamics->epochs)
            continue;
        memmove(dynamics->logits + kept++ * width, dynamics->logits + at * width,
                width * sizeof(float));
        if (at >= n)
            continue;
        self->targets->classes[self->items->n] = dynamics->golds[at];
        items_add(self->items, &(item_t){.id = strings_get(dynamics->items->ids, at),
                                         .label = strings_get(self->classes, dynamics->golds[at])});
    }
    self->targets->n = self->items->n;
    self->outputs = g_steal_pointer(&dynamics->logits);
    if (self->items->n < n)
        progress_note(progress, "left out %zu of %zu items, which some epoch lacks",
                      n - self->items->n, n);
    return self;
}

static unsigned count_epoch_files(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        count += g_pattern_match_simple("dynamics_epoch_*.jsonl", name) ? 1 : 0;
    return count;
}

static atlas_t *read_epochs(const char *folder, unsigned epochs, const json_t *options,
                            const progress_t *progress, err_t *err)
{
    g_auto(dynamics_t) dynamics = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                   items_new()};
    while (dynamics.epochs < epochs) {
        g_autofree char *path = epoch_path(folder, dynamics.epochs);
        OWNED(grid) *grid = grid_read(path, NULL, err);
        if (!grid || (read_epoch(&dynamics, grid, err) < 0 && err_prefix(err, "%s", path)))
            return NULL;
    }
    OWNED(atlas) *self = keep_complete(&dynamics, progress);
    if (self->items->n == 0) {
        err_set(err, ERR_INPUT, "%s: no item is in every epoch", folder);
        return NULL;
    }
    atlas_survey(self, epochs, NULL, options);
    return g_steal_pointer(&self);
}

static int read_points(atlas_t *self, const grid_t *grid, err_t *err)
{
    static const char *const names[] = {"guid", "confidence", "variability", "correctness", NULL};
    const strings_t *columns[4], *forgetfulness = grid_column(grid, "forgetfulness");
    if (find_columns(grid, names, columns, err) < 0)
        return -1;
    float epochs = 1; /* correctness counts epochs, and the file does not say of how many */
    for (size_t r = 0; r < grid->n_rows; r++) {
        double values[4], forgetting = 0;
        for (size_t k = 1; k < 4; k++)
            if (!label_score(strings_get(columns[k], r), &values[k]) || values[k] < 0 ||
                values[k] > (k < 3 ? 1.001 : 1e6))
                return err_set(err, ERR_INPUT, "line %zu: guid %s: '%s' cannot be a %s",
                               grid->lines[r], strings_get(columns[0], r),
                               strings_get(columns[k], r), names[k]);
        if (forgetfulness)
            label_score(strings_get(forgetfulness, r), &forgetting);
        self->map->points[r] = (map_point_t){
            (float)values[1],
            (float)values[2],
            (float)values[3],
            NAN,
            forgetting > 0 && forgetting < NEVER_LEARNED ? (uint32_t)forgetting : 0,
        };
        epochs = fmaxf(epochs, (float)values[3]);
        items_add(self->items, &(item_t){.id = strings_get(columns[0], r)});
    }
    for (size_t r = 0; r < grid->n_rows; r++)
        self->map->points[r].correctness /= epochs;
    return 0;
}

static atlas_t *read_metrics(const char *path, const json_t *options, err_t *err)
{
    OWNED(grid) *grid = grid_read(path, NULL, err);
    if (!grid)
        return NULL;
    OWNED(atlas) *self = g_new0(atlas_t, 1);
    self->items = items_new();
    self->map = g_new(data_map_t, 1);
    *self->map = (data_map_t){grid->n_rows, .points = g_new(map_point_t, grid->n_rows)};
    if (read_points(self, grid, err) < 0) {
        err_prefix(err, "%s", path);
        return NULL;
    }
    region_bounds_t bounds = atlas_bounds(options);
    data_map_assign_regions(self->map, &bounds);
    return g_steal_pointer(&self);
}

atlas_t *atlas_read_dynamics(const char *path, const json_t *options, const progress_t *progress,
                             err_t *err)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_metrics(path, options, err);
    g_autofree char *inner = g_build_filename(path, DYNAMICS_FOLDER, NULL);
    const char *folder = g_file_test(inner, G_FILE_TEST_IS_DIR) ? inner : path;
    unsigned epochs = count_epoch_files(folder);
    if (epochs)
        return read_epochs(folder, epochs, options, progress, err);
    err_set(err, ERR_NOT_FOUND, "%s has no dynamics_epoch_0.jsonl", folder);
    return NULL;
}
