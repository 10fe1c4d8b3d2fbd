/* Steps through the members of a JSON array or object in memory, without parsing their values. */
#pragma once

#include "sampler/formats/span.h"

typedef struct {
    span_t key;   /* as written, with its quotes; empty in an array */
    span_t value; /* cut short where the text is */
    span_t rest;
    char close;
    bool started, broken;
} json_walk_t;

/* Anything but an array or an object has no members. */
json_walk_t json_walk(span_t container);
/* False at the end, where `broken` says whether that was not the closing bracket. */
bool json_walk_next(json_walk_t *self);
/* The first member's value, or an empty span. */
span_t json_walk_first(span_t container);

/* A string's text, or any other value as it is written. Caller frees. */
char *json_walk_text(span_t value);
