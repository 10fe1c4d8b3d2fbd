#include "cartography/learn/consensus.h"

#include "cartography/learn/task.h"

examples_t *consensus_of_duplicates(const examples_t *votes, size_t *ties)
{
    size_t n = votes->rows->n, kept = 0;
    g_autofree uint32_t *order = examples_order(votes), *firsts = g_new(uint32_t, n + 1);
    targets_t *targets = targets_new(votes->targets->task, n, votes->targets->width);
    *ties = 0;
    for (size_t start = 0, end; start < n; start = end) {
        uint64_t fingerprint = votes->fingerprints[order[start]];
        for (end = start + 1; end < n && votes->fingerprints[order[end]] == fingerprint;)
            end++;
        if (task_type(targets->task)
                ->merge(votes->targets, order + start, end - start, targets, kept))
            firsts[kept++] = order[start];
        else
            ++*ties;
    }
    examples_t *examples = examples_select(votes, firsts, kept);
    targets->n = kept;
    targets_destroy(&examples->targets);
    examples->targets = targets;
    return examples;
}
