/* The OpenAPI 3.1 document, made from the operation table. */
#pragma once

#include <jansson.h>

/* Caller owns it. */
json_t *openapi_document(void);
