/* Which backups stay on the shelf: a project's newest 8, as far as the size allows. The oldest go
 * first, and the newest of a protected project goes only for a newer one of its own. */
#pragma once

#include "sampler/server/data/shelf.h"

typedef struct rotation rotation_t;

/* Of the shelf as it is now. `size` is in bytes. */
rotation_t *rotation_new(const char *home, uint64_t size);
void rotation_destroy(rotation_t **self_p);

/* Both take a project's name. */
void rotation_protect(rotation_t *self, const char *name);
/* Borrowed until the next change; NULL if there is none. */
const backup_file_t *rotation_newest(const rotation_t *self, const char *name);
/* Removes what is past the size, which may have been lowered. */
void rotation_trim(rotation_t *self);
/* Shelves the project's draft under the name that `file` gives, and makes room for it. Fails with
 * ERR_LIMIT, and removes nothing, where it cannot. */
int rotation_add(rotation_t *self, const backup_file_t *file, err_t *err);
