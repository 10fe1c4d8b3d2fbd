/* The OpenAPI 3.1 document, made from the operation table. */
#pragma once

#include "sampler/service/operation.h"

/* Caller owns it. */
json_t *openapi_document(const operation_list_t *table);
