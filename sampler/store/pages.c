#include "sampler/store/pages.h"

#include "proto/params.h"

typedef struct {
    store_t *store;
    paging_t paging;
    char *function, *project, *key;
    json_t *list;  /* the whole of paging.list, or NULL */
    size_t offset; /* of the part that is under way */
    unsigned number;
    json_t *args;   /* of the page that is under way */
    char *page_key; /* likewise */
    store_reply_t *joined;
    store_done_fn *done;
    void *context;
} pages_t;

static void pages_destroy(pages_t **self_p)
{
    g_autofree pages_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->function);
    g_free(self->project);
    g_free(self->key);
    g_free(self->page_key);
    json_decref(self->list);
    json_decref(self->args);
    store_reply_destroy(&self->joined);
}

static size_t part_size(const pages_t *self)
{
    return MIN(json_array_size(self->list) - self->offset, self->paging.window);
}

static void cut_part(pages_t *self)
{
    json_t *part = json_array();
    for (size_t i = 0; i < part_size(self); i++)
        json_array_append(part, json_array_get(self->list, self->offset + i));
    json_object_set_new(self->args, self->paging.list, part);
}

static pages_t *pages_new(store_t *store, const store_call_t *call, const paging_t *paging)
{
    pages_t *self = g_new(pages_t, 1);
    *self = (pages_t){.store = store,
                      .paging = paging ? *paging : (paging_t){0},
                      .function = g_strdup(call->function),
                      .project = g_strdup(call->project),
                      .key = g_strdup(call->key),
                      .page_key = g_strdup(call->key)};
    if (self->paging.list)
        self->list = json_incref(json_object_get(call->args, self->paging.list));
    if (self->list) {
        self->args = json_copy((json_t *)call->args);
        cut_part(self);
    } else {
        self->args = json_incref((json_t *)call->args);
    }
    return self;
}

static store_call_t page_call(const pages_t *self, const GPtrArray *blobs)
{
    return (store_call_t){self->function, self->project, self->args, blobs, self->page_key};
}

static void join(pages_t *self, store_reply_t *page)
{
    if (!self->joined) {
        self->joined = g_memdup2(page, sizeof *page);
        *page = (store_reply_t){0};
        return;
    }
    g_ptr_array_extend_and_steal(self->joined->blobs, g_steal_pointer(&page->blobs));
    json_t *result = self->joined->result, *value;
    json_object_del(result, "cursor");
    const char *key;
    json_object_foreach (page->result, key, value) {
        json_t *known = json_object_get(result, key);
        if (!known)
            json_object_set(result, key, value);
        else if (json_is_array(known))
            json_array_extend(known, value);
        else if (g_strcmp0(key, self->paging.counter) == 0)
            json_integer_set(known, json_integer_value(known) + json_integer_value(value));
    }
}

/* Takes the page, and returns whether another is to follow. */
static bool turn_page(pages_t *self, store_reply_t *page)
{
    json_auto_t *more = json_incref(json_object_get(page->result, "more"));
    const json_t *taken = json_object_get(page->result, "taken");
    self->offset += taken ? (size_t)json_integer_value(taken) : part_size(self);
    json_object_del(page->result, "more");
    json_object_del(page->result, "taken");
    join(self, page);
    if (more) {
        if (params_string(more, "fn")) {
            g_free(self->function);
            self->function = g_strdup(params_string(more, "fn"));
        }
        json_decref(self->args);
        self->args = g_steal_pointer(&more);
    } else if (self->offset < json_array_size(self->list)) {
        cut_part(self);
    } else {
        return false;
    }
    g_free(self->page_key);
    self->page_key = self->key ? g_strdup_printf("%s\x1f%u", self->key, ++self->number) : NULL;
    return true;
}

static void on_page(void *context, store_reply_t *page, const err_t *failure)
{
    pages_t *self = context;
    if (page && turn_page(self, page)) {
        store_call_t next = page_call(self, NULL);
        store_start(self->store, &next, on_page, self);
        return;
    }
    self->done(self->context, page ? self->joined : NULL, failure);
    pages_destroy(&self);
}

void pages_start(store_t *store, const store_call_t *call, const paging_t *paging,
                 store_done_fn *done, void *context)
{
    pages_t *self = pages_new(store, call, paging);
    self->done = done;
    self->context = context;
    store_call_t first = page_call(self, call->blobs);
    store_start(store, &first, on_page, self);
}

store_reply_t *pages_wait(store_t *store, const store_call_t *call, const paging_t *paging,
                          err_t *err)
{
    OWNED(pages) *self = pages_new(store, call, paging);
    for (const GPtrArray *blobs = call->blobs;; blobs = NULL) {
        store_call_t next = page_call(self, blobs);
        OWNED(store_reply) *page = store_wait(store, &next, err);
        if (!page)
            return NULL;
        if (!turn_page(self, page))
            return g_steal_pointer(&self->joined);
    }
}

json_t *pages_ask(store_t *store, const char *function, const char *project, json_t *args,
                  err_t *err)
{
    json_auto_t *owned = args;
    OWNED(store_reply) *reply =
        pages_wait(store, &(store_call_t){function, project, owned}, NULL, err);
    return reply ? g_steal_pointer(&reply->result) : NULL;
}

static int compare_rows(const void *a, const void *b, void *key)
{
    return strcmp(params_string(*(json_t *const *)a, key), params_string(*(json_t *const *)b, key));
}

void pages_sort(json_t *rows, const char *key)
{
    json_auto_t *kept_alive = json_copy(rows);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(kept_alive); i++)
        g_ptr_array_add(sorted, json_array_get(kept_alive, i));
    g_ptr_array_sort_with_data(sorted, compare_rows, (void *)key);
    json_array_clear(rows);
    for (size_t i = 0; i < sorted->len; i++)
        if (i == 0 || compare_rows(&sorted->pdata[i - 1], &sorted->pdata[i], (void *)key) != 0)
            json_array_append(rows, sorted->pdata[i]);
}
