#include "cartography/lab/testbed.h"

#include "cartography/learn/task.h"

void split_clear(split_t *self)
{
    strings_destroy(&self->texts);
    vectors_destroy(&self->vectors);
    targets_destroy(&self->targets);
}

testbed_t *testbed_new(strings_t *classes, split_t train, split_t test, sparse_kind_t sparse)
{
    testbed_t *self = g_new(testbed_t, 1);
    *self = (testbed_t){.classes = classes, .train = train, .test = test, .sparse = sparse};
    self->pool = pool_from_texts(train.texts, train.vectors, sparse);
    self->held_out = examples_from_texts(self->pool->space, test.texts, test.vectors, NULL);
    return self;
}

void testbed_destroy(testbed_t **self_p)
{
    g_autofree testbed_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->classes);
    split_clear(&self->train);
    split_clear(&self->test);
    pool_destroy(&self->pool);
    examples_destroy(&self->held_out);
    vectors_destroy(&self->names);
}

static void split_pack(const split_t *self, GByteArray *out)
{
    strings_pack(self->texts, out);
    targets_pack(self->targets, out);
    pack_u32(out, self->vectors != NULL);
    if (self->vectors)
        vectors_pack(self->vectors, out);
}

void testbed_pack(const testbed_t *self, GByteArray *out)
{
    pack_u32(out, self->sparse);
    strings_pack(self->classes, out);
    split_pack(&self->train, out);
    split_pack(&self->test, out);
    if (self->names)
        vectors_pack(self->names, out);
}

static split_t split_unpack(unpack_t *in, const strings_t *classes)
{
    split_t self = {0};
    self.texts = strings_unpack(in);
    self.targets = targets_unpack(in);
    self.vectors = unpack_u32(in) ? vectors_unpack(in) : NULL;
    if (in->failed)
        return self;
    size_t n = self.texts->n;
    const targets_t *targets = self.targets;
    unpack_require(in,
                   targets->n > 0 && targets->n <= n && (!self.vectors || self.vectors->n == n));
    unpack_require(in, classes->n == (task_type(targets->task)->has_classes ? targets->width : 0));
    for (size_t i = 0; i < n; i++)
        unpack_require(in, g_utf8_validate_len(strings_get(self.texts, i),
                                               strings_length(self.texts, i), NULL));
    return self;
}

static uint32_t dense_dim(const split_t *split)
{
    return split->vectors ? split->vectors->dim : 0;
}

testbed_t *testbed_unpack(unpack_t *in)
{
    uint32_t sparse = unpack_u32(in);
    OWNED(strings) *classes = strings_unpack(in);
    split_t train = split_unpack(in, classes), test = split_unpack(in, classes);
    if (!in->failed)
        unpack_require(in, train.targets->task == test.targets->task &&
                               test.targets->n == test.texts->n);
    OWNED(vectors) *names = in->left && !in->failed ? vectors_unpack(in) : NULL;
    unpack_require(in, !names || (names->n == classes->n && names->dim == dense_dim(&train)));
    if (unpack_require(in, sparse <= SPARSE_PAIRS && dense_dim(&train) == dense_dim(&test) &&
                               (sparse != SPARSE_NONE || dense_dim(&train)))) {
        testbed_t *self = testbed_new(g_steal_pointer(&classes), train, test, sparse);
        self->names = g_steal_pointer(&names);
        return self;
    }
    split_clear(&train);
    split_clear(&test);
    return NULL;
}

size_t *testbed_count_classes(const testbed_t *self)
{
    const targets_t *truth = self->train.targets;
    size_t *counts = g_new0(size_t, truth->width);
    for (size_t i = 0; i < truth->n; i++) {
        if (truth->classes)
            counts[truth->classes[i]]++;
        for (size_t c = 0; !truth->classes && c < self->classes->n; c++)
            counts[c] += targets_value(truth, i, c) > 0;
    }
    return counts;
}

bool *testbed_rare_classes(const testbed_t *self, const char *target)
{
    g_autofree size_t *counts = testbed_count_classes(self);
    size_t n_classes = self->classes->n, total = 0;
    for (size_t c = 0; c < n_classes; c++)
        total += counts[c];
    bool *rare = g_new0(bool, n_classes + 1);
    for (size_t c = 0; c < n_classes; c++)
        rare[c] = target ? g_str_equal(target, strings_get(self->classes, c))
                         : 2 * counts[c] * n_classes < total;
    return rare;
}

bool *testbed_rare_rows(const testbed_t *self, const char *target, size_t *n)
{
    const targets_t *truth = self->train.targets;
    g_autofree bool *classes = testbed_rare_classes(self, target);
    bool *rows = g_new0(bool, self->pool->n);
    *n = 0;
    for (size_t i = 0; i < truth->n; i++) {
        rows[i] = truth->classes && classes[truth->classes[i]];
        for (size_t c = 0; !truth->classes && c < self->classes->n; c++)
            rows[i] |= classes[c] && targets_value(truth, i, c) > 0;
        *n += rows[i];
    }
    return rows;
}
