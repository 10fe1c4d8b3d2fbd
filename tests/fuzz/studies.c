/* Best-worst judgments, and allenai/cartography's training dynamics. */
#include "sampler/local/map/atlas.h"
#include "sampler/studies/scaling/read.h"
#include "tests/fuzz/fuzz.h"

#include <sys/stat.h>

FUZZ_TARGET(bws, NULL)
{
    OWNED(study) *study = study_new();
    OWNED(strings) *notes = strings_new();
    judgment_options_t options = {.read = {.content = input}, .annotator = ""};
    err_t err = {0};
    if (study_read_judgments(study, "judgments", &options, notes, &err) < 0)
        fuzz_check_refusal(&err);
    const char *name = g_bytes_get_size(input) % 2 ? "a.tuples" : "a.csv";
    OWNED(bws_tuples) *tuples =
        study_read_tuples(study, fuzz_file(name, input), &(read_options_t){0}, &err);
    if (!tuples)
        fuzz_check_refusal(&err);
}

/* One part is a file of metrics, and two are a folder of two epochs. */
FUZZ_TARGET(dynamics, NULL)
{
    g_autoptr(GPtrArray) parts = fuzz_split(input, 1);
    mkdir(fuzz_path("epochs"), 0700);
    const char *path = fuzz_file("epochs/dynamics_epoch_0.jsonl", parts->pdata[0]);
    if (parts->len > 1) {
        fuzz_file("epochs/dynamics_epoch_1.jsonl", parts->pdata[1]);
        path = fuzz_path("epochs");
    }
    json_auto_t *options = json_object();
    err_t err = {0};
    params_check((const param_t *[]){region_params, NULL}, options, &err);
    OWNED(atlas) *atlas = atlas_read_dynamics(path, options, NULL, &err);
    if (!atlas)
        fuzz_check_refusal(&err);
    for (size_t i = 0; atlas && i < atlas->map->n; i++)
        json_decref(atlas_row(atlas, i));
}
