/* What a person, or a model, has said of a text, as one string: a label, or one of these. */
#pragma once

#include "sampler/formats/label.h"
#include "sampler/store/labels.h"

/* No label has two separators in a row. */
#define ANSWER_OUT_OF_SCOPE LABEL_SEPARATOR LABEL_SEPARATOR

/* People's answer for a group: NULL where they gave none, or their votes tie. */
const char *answer_of(const labels_t *labels, uint32_t group);
/* Whether the class is, or is among, the answer. */
bool answer_has(const char *answer, const char *name);

/* A bit for each row, in the order of Redis's GETBIT. */
static inline void row_bits_set(uint8_t *bits, uint32_t row)
{
    bits[row / 8] |= (uint8_t)(0x80 >> row % 8);
}

static inline bool row_bits_get(GBytes *bits, uint32_t row)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(bits, &size);
    return row / 8 < size && bytes[row / 8] & 0x80 >> row % 8;
}
