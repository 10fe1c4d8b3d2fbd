/* What a list or a mapping says about an item's classes. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef enum {
    VALUE_NAMES,   /* ["a", "b"], {"choices": ["a"]}, or paths in a taxonomy: [["a", "b"]] */
    VALUE_EMPTY,   /* [], which says that no class applies or that nobody has looked yet */
    VALUE_WEIGHTS, /* a number or a truth value for each class: {"a": 1, "b": 0}, or [1, 0] */
    VALUE_REFUSAL, /* {"a": 0}: not this class, which the label names, and nothing of others */
    VALUE_SPANS,   /* of parts of the text */
    VALUE_INVALID,
} value_kind_t;

typedef struct {
    value_kind_t kind;
    bool soft;     /* some weight is a fraction */
    bool repeated; /* a name stands twice, as in a list of votes */
} value_t;

/* The length of a list of two or more weights, or else 0. */
size_t label_value_weights(const json_t *value);
/* Appends the classes to `label`, in no order. Such a list is one of weights only `by_position`. */
value_t label_value_read(const json_t *value, bool by_position, GString *label);
