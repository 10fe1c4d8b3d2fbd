/* A map as the files of allenai/cartography. */
#include "sampler/formats/file.h"
#include "sampler/local/map/allenai.h"
#include "sampler/local/map/atlas.h"

#include <math.h>
#include <unistd.h>

/* A number where that gives the id back, as in their own files. */
static json_t *guid_of(const atlas_t *self, size_t i)
{
    const char *id = strings_get(self->items->ids, i);
    json_int_t number = g_ascii_strtoll(id, NULL, 10);
    g_autofree char *again = g_strdup_printf("%lld", number);
    return g_str_equal(id, again) ? json_integer(number) : json_string(id);
}

static json_t *dynamics_row(const atlas_t *self, size_t i, unsigned epoch)
{
    size_t width = self->targets->width;
    g_autofree char *key = g_strdup_printf("logits_epoch_%u", epoch);
    json_t *logits = json_array();
    for (size_t c = 0; c < width; c++)
        json_array_append_new(logits,
                              json_real(self->outputs[(epoch * self->map->n + i) * width + c]));
    return json_pack("{so so si}", "guid", guid_of(self, i), key, logits, "gold",
                     (int)self->targets->classes[i]);
}

static json_t *metrics_row(const atlas_t *self, size_t i, unsigned epochs)
{
    const map_point_t *point = &self->map->points[i];
    double confidence = point->confidence;
    int right = (int)lroundf(point->correctness * (float)epochs);
    return json_pack("{so sI sf sf sf si si}", "guid", guid_of(self, i), "index", (json_int_t)i,
                     "threshold_closeness", confidence * (1 - confidence), "confidence", confidence,
                     "variability", (double)point->variability, "correctness", right,
                     "forgetfulness", right ? (int)point->forgetting : NEVER_LEARNED);
}

static int write_rows(const atlas_t *self, const char *path,
                      json_t *(*row_of)(const atlas_t *, size_t, unsigned), unsigned epoch,
                      err_t *err)
{
    OWNED(output) *output = output_open(path, err);
    for (size_t i = 0; output && i < self->map->n; i++) {
        json_auto_t *row = row_of(self, i, epoch);
        json_dumpf(row, output_stream(output), JSON_COMPACT | JSON_REAL_PRECISION(9));
        fputc('\n', output_stream(output));
    }
    return output ? output_commit(output, err) : -1;
}

int atlas_write_dynamics(const atlas_t *self, const char *folder, err_t *err)
{
    if (!self->outputs || self->targets->task != TASK_CLASSIFY)
        return err_set(err, ERR_USAGE, "--write-dynamics needs %s",
                       self->outputs ? "one class for each item"
                                     : "the epochs, which this map has not kept");
    g_autofree char *inner = g_build_filename(folder, DYNAMICS_FOLDER, NULL);
    if (g_mkdir_with_parents(inner, 0777) < 0)
        return file_error(err, "create", inner);
    for (unsigned epoch = 0;; epoch++) {
        g_autofree char *path = epoch_path(inner, epoch);
        /* Readers count the files, so none may stay from a longer run. */
        if (epoch >= self->map->epochs && unlink(path) < 0)
            break;
        if (epoch < self->map->epochs && write_rows(self, path, dynamics_row, epoch, err) < 0)
            return -1;
    }
    g_autofree char *metrics = g_build_filename(folder, METRICS_FILE, NULL);
    return write_rows(self, metrics, metrics_row, self->map->epochs, err);
}
