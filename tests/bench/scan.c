/* scan LABELED POOL: times the steps of a round on features in memory, beside one plain pass over
 * the bytes that its scan reads. Prints a table row. */
#include "cartography/base/parallel.h"
#include "cartography/features/terms.h"
#include "sampler/local/sample/dataset.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    RUNS = 15,
    BATCH = 50
};

static atomic_uint_fast64_t checksum, bytes_read;

static void read_words(const void *array, size_t n)
{
    const uint32_t *words = array;
    uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += words[i];
    checksum += sum;
    bytes_read += n * sizeof *words;
}

static void read_shard(void *context, size_t s, unsigned lane G_GNUC_UNUSED)
{
    const terms_t *terms = ((const pool_t *)context)->shards[s]->terms;
    const segments_t *lists[] = {&terms->words, &terms->pairs, &terms->grams};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        read_words(lists[i]->places, lists[i]->n);
        read_words(lists[i]->starts, lists[i]->n);
        read_words(lists[i]->entries, segments_total(lists[i]));
    }
    read_words(terms->word_columns, terms->grams.n);
    read_words(terms->scales, 2 * terms->words.n);
}

/* Keeps the least time since `*start`, in milliseconds, and starts the next. */
static void lap(double *best, int64_t *start)
{
    int64_t now = g_get_monotonic_time();
    *best = fmin(*best, (double)(now - *start) / 1000);
    *start = now;
}

static int time_steps(const dataset_t *dataset, err_t *err)
{
    const pool_t *pool = dataset->pool;
    round_spec_t spec = round_spec_defaults();
    spec.count = BATCH;
    spec.classes = dataset->labeled->classes;
    g_autofree scan_shard_t *shards = g_new(scan_shard_t, pool->n_shards);
    for (size_t s = 0; s < pool->n_shards; s++)
        shards[s] = (scan_shard_t){pool->shards[s], (uint32_t)pool->first_rows[s], NULL};

    double fitting = INFINITY, scanning = INFINITY, selecting = INFINITY, reading = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        int64_t start = g_get_monotonic_time();
        OWNED(fit) *fit = round_fit(&spec, dataset->examples, NULL, err);
        if (!fit)
            return -1;
        lap(&fitting, &start);
        OWNED(candidates) *kept = round_scan(&spec, fit, pool->space, shards, pool->n_shards);
        lap(&scanning, &start);
        OWNED(ranking) *ranking = round_select(&spec, fit, dataset->examples, kept, NULL, err);
        if (!ranking)
            return -1;
        lap(&selecting, &start);
        parallel_for(pool->n_shards, read_shard, (void *)pool);
        lap(&reading, &start);
    }
    printf("%.0f | %.1f | %.0f | %.0f | %.1f | %.1f\n", fitting, scanning, selecting,
           (double)bytes_read / RUNS / 1e6, reading, scanning / reading);
    return 0;
}

int main(int argc, char **argv)
{
    err_t err = {.message = "usage: scan LABELED POOL"};
    json_auto_t *options =
        argc == 3 ? json_pack("{s[s] ss}", "labeled", argv[1], "pool", argv[2]) : NULL;
    OWNED(dataset) *dataset = options ? dataset_load(options, NULL, &err) : NULL;
    if (dataset && time_steps(dataset, &err) == 0)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
