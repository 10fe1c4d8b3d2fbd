/* Files, folders and JSON values, as the readers need them. */
#pragma once

#include "sampler/studies/reviews/corpus/version.h"

enum {
    CORPUS_MAX_FILE = 512 << 20
};

/* The first JSON value at `*at`, within `text`, and moves `*at` past it and any space. */
json_t *values_parse(const char *text, const char *end, const char **at, err_t *err);
/* The one value in a file, which must be of this type. */
json_t *values_read(const char *path, json_type type, err_t *err);
/* The same, with an empty value where there is no such file. */
json_t *values_read_optional(const char *path, json_type type, err_t *err);

/* A string, or a number as text. NULL for a blank or absent value. Caller frees. */
char *value_text(const json_t *value);
char *values_text(const json_t *object, const char *key);
/* Names from a string, or from an array of strings, of {given-names, surname} or of {fullname}: a
 * new array. */
json_t *values_names(const json_t *people);
/* The same on one line, or NULL. Caller frees. */
char *values_names_text(const json_t *people);

/* From a boolean, or from words such as "Accept (Poster)". */
decision_t value_decision(const json_t *value);

/* `extensions` is a pattern such as "csv|jsonl?". A further ".gz" is allowed. */
bool path_has_extension(const char *path, const char *extensions);
/* The names in a folder that are not hidden, with numbers in numeric order. */
GPtrArray *folder_list(const char *folder, err_t *err);
/* N of a name that is "vN" and then `suffix`; otherwise 0. */
unsigned version_in_name(const char *name, const char *suffix);
/* The last part of a path, even of ".". Caller frees. */
char *folder_name(const char *path);
/* N of a title such as "Reviewer response for version N"; otherwise `fallback`. */
unsigned version_in_title(const char *title, unsigned fallback);
