#include "sampler/formats/json_figure.h"

#include <glib.h>
#include <math.h>

json_t *json_figure(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isfinite(value))
        return json_null();
    return json_real(g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", value), NULL));
}
