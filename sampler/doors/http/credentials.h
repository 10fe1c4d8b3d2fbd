/* What a request's headers say about who sent it. */
#pragma once

#include "sampler/doors/http/request.h"

/* Sets *token to a Bearer token or the password of Basic credentials, or to NULL where there is no
 * Authorization header. Caller frees. */
int http_token(const http_request_t *request, char **token, err_t *err);

/* Fails with ERR_DENIED where a browser may have sent the request for another site's page. */
int http_check_site(const http_request_t *request, err_t *err);
