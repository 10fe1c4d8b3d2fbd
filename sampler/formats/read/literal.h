/* A list or a mapping in a table's cell, as JSON, Python, NumPy or R prints it. */
#pragma once

#include <jansson.h>

/* A new array or object, or NULL where the cell is anything else, such as "[sic]" or "(0.25)". */
json_t *literal_parse(const char *cell);
