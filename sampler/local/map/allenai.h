/* The layout of allenai/cartography's files. */
#pragma once

#include <glib.h>

#define DYNAMICS_FOLDER "training_dynamics"
#define METRICS_FILE "td_metrics.jsonl"

enum {
    NEVER_LEARNED = 1000 /* the forgetfulness of an item that no epoch got right */
};

/* Caller frees. */
static inline char *epoch_path(const char *folder, unsigned epoch)
{
    return g_strdup_printf("%s/dynamics_epoch_%u.jsonl", folder, epoch);
}
