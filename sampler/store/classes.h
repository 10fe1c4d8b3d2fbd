/* A project's classes, which may be too many for one call into Redis. */
#pragma once

#include "sampler/store/store.h"

/* Turns the pages that classes.lua has put into a result into "classes": those declared, then the
 * others in use, in byte order. Returns a new object of the ids in each. */
json_t *classes_arrange(json_t *result);

/* The classes that the labels of one large change name. */
typedef struct class_list class_list_t;

class_list_t *class_list_new(void);
void class_list_destroy(class_list_t **self_p);
/* `place` is the caller's number for the label. */
void class_list_add(class_list_t *self, const char *label, size_t place);
/* Blocks. Returns how many of them the project does not yet use, or -1. Where it refuses one, that
 * is ERR_INPUT, and `place` gets the first label that has it. */
int64_t class_list_check(const class_list_t *self, store_t *store, const char *project,
                         size_t *place, err_t *err);
