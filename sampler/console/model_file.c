#include "sampler/console/model_file.h"

#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"

const param_t model_file_options[] = {
    {"encoder", PARAM_STRING, "PATH", "Where the model's encoder or word vectors are, if moved"},
    {0},
};

trained_t *model_file_open(const char *path, const json_t *options, err_t *err)
{
    g_autoptr(GBytes) file = file_read(path, MODEL_MAX_BYTES, err);
    if (!file)
        return NULL;
    trained_t *trained =
        trained_open(file, params_string(options, "encoder"), &terminal_progress, err);
    if (!trained)
        err_prefix(err, "%s", path);
    return trained;
}
