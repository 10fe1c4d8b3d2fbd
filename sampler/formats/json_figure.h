/* A measured number as JSON, without the digits that are noise. */
#pragma once

#include <jansson.h>

/* Rounded to 6 significant digits, and null where not finite. */
json_t *json_figure(double value);
