#include "cartography/learn/consensus.h"

#include "cartography/learn/outputs.h"

/* Writes the combined target as item `to` of `out`. False for a tie. */
static bool combine(const targets_t *votes, const uint32_t *group, size_t n, targets_t *out,
                    size_t to)
{
    uint32_t width = votes->width;
    g_autofree float *totals = g_new0(float, width);
    for (size_t v = 0; v < n; v++) {
        if (votes->task == TASK_CLASSIFY)
            totals[votes->classes[group[v]]]++;
        else
            for (size_t k = 0; k < width; k++)
                totals[k] += votes->values[(size_t)group[v] * width + k];
    }
    if (votes->task == TASK_CLASSIFY) {
        contest_t contest = outputs_contest(TASK_CLASSIFY, totals, width);
        out->classes[to] = contest.first;
        return width == 1 || contest.margin > 0;
    }
    bool any = votes->task == TASK_REGRESS;
    for (size_t k = 0; k < width; k++) {
        float mean = totals[k] / (float)n;
        out->values[to * width + k] = votes->task == TASK_REGRESS ? mean : (float)(mean > 0.5f);
        any |= mean > 0.5f;
    }
    return any;
}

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
        if (combine(votes->targets, order + start, end - start, targets, kept))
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
