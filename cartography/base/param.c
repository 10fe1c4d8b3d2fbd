#include "cartography/base/param.h"

void params_set_defaults(const param_t *params, void *settings)
{
    for (const param_t *param = params; param->name; param++) {
        void *field = (char *)settings + param->offset;
        if (!param->fallback)
            continue;
        if (param->kind == PARAM_INT)
            *(int64_t *)field = g_ascii_strtoll(param->fallback, NULL, 10);
        else if (param->kind == PARAM_REAL)
            *(double *)field = g_ascii_strtod(param->fallback, NULL);
        else if (param->kind == PARAM_STRING)
            *(const char **)field = param->fallback;
    }
}
