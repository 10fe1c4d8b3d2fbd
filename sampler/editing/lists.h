/* The operations that search and edit a project. */
#pragma once

#include "sampler/service/operation.h"

enum {
    LISTING_MOST_ITEMS = 1000 /* on a page */
};

extern const operation_t *const export_operations[];
extern const operation_t *const listing_operations[];
extern const operation_t *const class_operations[];
extern const operation_t *const bulk_operations[];
extern const operation_t *const correction_operations[];
extern const operation_t *const undo_operations[];

/* --search, --where, --label, --predicted, --by and --state. */
extern const param_t filter_params[];
/* "ids", as one more filter. */
extern const param_t selected_ids_param[];
/* "like" and "like_text". */
extern const param_t likeness_params[];
extern const param_t all_param[];
/* "annotator": whose ruling a label is. */
extern const param_t ruler_param[];
extern const param_t undo_param[];
