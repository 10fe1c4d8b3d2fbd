#include "sampler/http/page.h"

const http_page_t web_pages[] = {{0}};
