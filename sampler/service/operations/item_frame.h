/* Items in bulk, as one binary frame: the string lists ids, texts, labels, metadata and annotators,
 * then a u32 line number for each item, then a byte for each that is 1 for an inherited label,
 * then a u32 that is 1 where the texts are LIBSVM features. */
#pragma once

#include "sampler/formats/items.h"

#include <jansson.h>

GBytes *item_frame_pack(const items_t *items);
/* Checks the shape, and not the strings' encoding. */
items_t *item_frame_unpack(GBytes *frame, err_t *err);

/* An item's metadata as a new object. */
json_t *item_metadata_json(const char *metadata);
