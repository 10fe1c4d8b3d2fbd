/* One named setting. A table of these, ended by {0}, describes a command's options, an operation's
 * parameters or a method's settings, so that checks, help and schemas have a single source. */
#pragma once

#include "cartography/base/base.h"

typedef enum {
    PARAM_FLAG,    /* bool */
    PARAM_INT,     /* int64_t */
    PARAM_REAL,    /* double */
    PARAM_STRING,  /* const char * */
    PARAM_STRINGS, /* an option that may be repeated; an array of strings in JSON */
    PARAM_ARRAY,   /* JSON only */
    PARAM_OBJECT,  /* JSON only */
} param_kind_t;

typedef struct {
    const char *name; /* "top_up" in JSON is --top-up on the command line */
    param_kind_t kind;
    const char *value_name; /* the N of "--top-up N" */
    const char *help;       /* a capitalized phrase without a final stop */
    const char *fallback;   /* the default as it would be typed; NULL for none */
    bool required;
    double min, max;     /* of a number, or of an array's length; both 0 for no bounds */
    const char *choices; /* "a|b|c" */
    char letter;         /* the short option */
    const char *env;     /* the environment variable that stands for the option */
    size_t offset;       /* of its field, in a table that describes a struct */
} param_t;

/* Sets each field of the struct that `params` describes to its default, where it has one. */
void params_set_defaults(const param_t *params, void *settings);
