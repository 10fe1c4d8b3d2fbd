#include "sampler/store/library.h"

#include "cartography/base/asset.h"
#include "cartography/base/base.h"

ASSET(lua_core, "sampler/store/lua/core.lua");
ASSET(lua_trash, "sampler/store/lua/trash.lua");
ASSET(lua_snapshots, "sampler/store/lua/snapshots.lua");
ASSET(lua_projects, "sampler/store/lua/projects.lua");
ASSET(lua_classes, "sampler/store/lua/classes.lua");
ASSET(lua_pool, "sampler/store/lua/pool.lua");
ASSET(lua_consensus, "sampler/store/lua/consensus.lua");
ASSET(lua_ballots, "sampler/store/lua/ballots.lua");
ASSET(lua_state, "sampler/store/lua/state.lua");
ASSET(lua_leases, "sampler/store/lua/leases.lua");
ASSET(lua_dealing, "sampler/store/lua/dealing.lua");
ASSET(lua_labels, "sampler/store/lua/labels.lua");
ASSET(lua_casting, "sampler/store/lua/casting.lua");
ASSET(lua_people, "sampler/store/lua/people.lua");
ASSET(lua_checks, "sampler/store/lua/checks.lua");
ASSET(lua_flags, "sampler/store/lua/flags.lua");
ASSET(lua_reports, "sampler/store/lua/reports.lua");
ASSET(lua_import, "sampler/store/lua/import.lua");
ASSET(lua_tokens, "sampler/store/lua/tokens.lua");
ASSET(lua_mirror, "sampler/store/lua/mirror.lua");
ASSET(lua_options, "sampler/store/lua/options.lua");
ASSET(lua_rounds, "sampler/store/lua/rounds.lua");
ASSET(lua_training, "sampler/store/lua/training.lua");
ASSET(lua_learning, "sampler/store/lua/learning.lua");
ASSET(lua_descriptions, "sampler/store/lua/descriptions.lua");
ASSET(lua_chance, "sampler/store/lua/chance.lua");
ASSET(lua_goals, "sampler/store/lua/goals.lua");
ASSET(lua_suggestions, "sampler/store/lua/suggestions.lua");
ASSET(lua_likeliest, "sampler/store/lua/likeliest.lua");
ASSET(lua_shown_metadata, "sampler/store/lua/shown_metadata.lua");
ASSET(lua_embeddings, "sampler/store/lua/embeddings.lua");
ASSET(lua_scaling, "sampler/store/lua/scaling.lua");
ASSET(lua_judging, "sampler/store/lua/judging.lua");
ASSET(lua_edits, "sampler/store/lua/edits.lua");
ASSET(lua_vote_edits, "sampler/store/lua/vote_edits.lua");
ASSET(lua_class_edits, "sampler/store/lua/class_edits.lua");
ASSET(lua_row_edits, "sampler/store/lua/row_edits.lua");
ASSET(lua_erasing, "sampler/store/lua/erasing.lua");
ASSET(lua_selecting, "sampler/store/lua/selecting.lua");
ASSET(lua_backup, "sampler/store/lua/backup.lua");

/* Each sees the locals of core.lua, and keeps its own to itself. */
static const char *const files[] = {
    lua_trash,          //
    lua_snapshots,      //
    lua_projects,       //
    lua_classes,        //
    lua_pool,           //
    lua_consensus,      //
    lua_ballots,        //
    lua_state,          //
    lua_leases,         //
    lua_dealing,        //
    lua_labels,         //
    lua_casting,        //
    lua_people,         //
    lua_checks,         //
    lua_flags,          //
    lua_reports,        //
    lua_import,         //
    lua_tokens,         //
    lua_mirror,         //
    lua_options,        //
    lua_rounds,         //
    lua_training,       //
    lua_learning,       //
    lua_descriptions,   //
    lua_chance,         //
    lua_goals,          //
    lua_suggestions,    //
    lua_likeliest,      //
    lua_shown_metadata, //
    lua_embeddings,     //
    lua_scaling,        //
    lua_judging,        //
    lua_edits,          //
    lua_vote_edits,     //
    lua_class_edits,    //
    lua_row_edits,      //
    lua_erasing,        //
    lua_selecting,      //
    lua_backup,         //
};

library_t *library_new(void)
{
    g_autoptr(GString) body = g_string_new(lua_core);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_string_append_printf(body, "do\n%send\n", files[i]);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, body->str, -1);

    library_t *self = g_new(library_t, 1);
    g_snprintf(self->prefix, sizeof self->prefix, "cartal_%.12s_", hash);
    self->code = g_strdup_printf("#!lua name=cartal_%.12s\nlocal FUNCTION_PREFIX = '%s'\n%s", hash,
                                 self->prefix, body->str);
    return self;
}

void library_destroy(library_t **self_p)
{
    if (*self_p)
        g_free((*self_p)->code);
    g_clear_pointer(self_p, g_free);
}
