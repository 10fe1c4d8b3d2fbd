/* The parts that every JSON layout is made of. Each appends to the writer's buffer. */
#pragma once

#include "sampler/formats/write/layout.h"

/* `before` as it is, then `value` as a JSON string. */
void append_string(writer_t *writer, const char *before, const char *value);
/* `before`, then null, a number for a score, a string, or an array for several classes. */
void append_label(writer_t *writer, const char *before, const char *label);
/* `before`, then an array of the label's class names. */
void append_classes(writer_t *writer, const char *before, const char *label);
/* The item's extras as members of the object that is open, then its closing brace. */
void append_extras(writer_t *writer);
