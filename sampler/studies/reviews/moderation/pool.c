#include "sampler/studies/reviews/moderation/outputs.h"

#include "cartography/text/fold.h"
#include "proto/params.h"
#include "sampler/formats/json_text.h"

#include <inttypes.h>

enum {
    FEWEST_MISSES = 20
};

int findings_write_pool(const findings_t *self, writer_t *writer, size_t *count, err_t *err)
{
    json_auto_t *rows = findings_worst_first(self, "sentence", false);
    OWNED(graded) *written = graded_new();
    size_t misses = MAX(self->flagged / 2, FEWEST_MISSES);
    for (size_t i = 0; i < json_array_size(rows) && misses; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *text = params_string(row, "text");
        if (json_object_get(row, "passed_over") || graded_find(self->judge->verdicts, text) ||
            graded_find(written, text))
            continue;
        graded_add(written, text, 0);
        misses -= !params_flag(row, "flagged");
        json_auto_t *metadata =
            json_pack("{s:O*, s:O*, s:o}", "paper", json_object_get(row, "paper"), "field",
                      json_object_get(row, "field"), POOL_SCORE_KEY,
                      json_sprintf("%.2f", params_real(row, "score")));
        g_autoptr(GString) packed = g_string_new("");
        json_text_append(packed, metadata);
        /* By its text, so that a second pool adds to a project only what is new. */
        g_autofree char *id = g_strdup_printf("s%016" PRIx64, text_fingerprint(text, strlen(text)));
        if (writer_add(writer, &(item_t){.id = id, .text = text, .metadata = packed->str}, err) < 0)
            return -1;
    }
    *count = written->texts->n;
    return 0;
}
