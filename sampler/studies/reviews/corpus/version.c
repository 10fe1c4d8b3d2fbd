#include "sampler/studies/reviews/corpus/version.h"

static void review_free(void *review)
{
    review_destroy(&(review_t *){review});
}

static void version_free(void *version)
{
    version_destroy(&(version_t *){version});
}

GPtrArray *versions_new(void)
{
    return g_ptr_array_new_with_free_func(version_free);
}

version_t *version_add(GPtrArray *versions, const char *paper, unsigned number)
{
    version_t *self = g_new(version_t, 1);
    *self = (version_t){.paper = g_utf8_make_valid(paper, -1),
                        .number = number,
                        .meta = json_object(),
                        .paper_meta = json_object(),
                        .reviews = g_ptr_array_new_with_free_func(review_free)};
    g_ptr_array_add(versions, self);
    return self;
}

void version_destroy(version_t **self_p)
{
    version_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->paper);
    g_free(self->source);
    g_free(self->title);
    g_free(self->abstract);
    g_free(self->license);
    json_decref(self->meta);
    json_decref(self->paper_meta);
    document_destroy(&self->document);
    g_ptr_array_unref(self->reviews);
    g_free(self);
}

static char *prefix_of(const version_t *self)
{
    return g_strdup_printf("%s_v%u", self->paper, self->number);
}

document_t *version_start_document(version_t *self)
{
    g_autofree char *prefix = prefix_of(self);
    self->full_text = true;
    return self->document = document_new(prefix);
}

review_t *version_add_review(version_t *self, const char *id)
{
    review_t *review = review_new(id);
    g_ptr_array_add(self->reviews, review);
    return review;
}

review_t *version_add_aside(version_t *self, const char *id, const char *kind)
{
    review_t *review = version_add_review(self, id);
    review->aside = kind;
    return review;
}

char *version_qualify(const version_t *self, const char *id)
{
    g_autofree char *prefix = prefix_of(self);
    bool qualified = g_str_has_prefix(id, prefix) && id[strlen(prefix)] == '_';
    return qualified ? g_strdup(id) : g_strconcat(prefix, "_", id, NULL);
}

static void adopt(char **mine, char **theirs)
{
    if (!*mine)
        *mine = g_steal_pointer(theirs);
}

int version_merge(version_t *self, version_t *other, err_t *err)
{
    bool other_title = self->title && other->title && !g_str_equal(self->title, other->title) &&
                       !g_str_equal(self->source, other->source);
    if (other_title || (self->full_text && other->full_text))
        return err_set(err, ERR_INPUT, "both %s and %s hold version %u of a paper named %s",
                       self->source, other->source, self->number, self->paper);
    adopt(&self->title, &other->title);
    adopt(&self->abstract, &other->abstract);
    adopt(&self->license, &other->license);
    json_object_update_missing(self->meta, other->meta);
    json_object_update_missing(self->paper_meta, other->paper_meta);
    self->decision = MAX(self->decision, other->decision);
    if (!self->document)
        self->document = g_steal_pointer(&other->document);
    self->full_text |= other->full_text;
    for (size_t i = 0; i < other->reviews->len; i++)
        g_ptr_array_add(self->reviews, g_steal_pointer(&other->reviews->pdata[i]));
    return 0;
}

static int split_review(const version_t *self, review_t *review, err_t *err)
{
    g_autofree char *id = version_qualify(self, review->id);
    for (size_t i = 0; i < review->fields->len; i++) {
        review_field_t *field = review_field(review, i);
        g_autofree char *prefix = g_strdup_printf("%s_%zu", id, i);
        if (!field->sentences->len &&
            passages_split(field->sentences, field->text, prefix, err) < 0)
            return -1;
        for (size_t s = 0; s < field->sentences->len; s++)
            if (!passages_get(field->sentences, s)->id)
                passages_get(field->sentences, s)->id = g_strdup_printf("%s@%zu", prefix, s);
    }
    return 0;
}

static bool same_text(const review_t *a, const review_t *b)
{
    g_autofree char *first = review_text(a), *second = review_text(b);
    return g_str_equal(first, second);
}

static int complete_reviews(version_t *self, err_t *err)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) all = self->reviews;
    self->reviews = g_ptr_array_new_with_free_func(review_free);
    for (size_t i = 0; i < all->len; i++) {
        review_t *review = all->pdata[i];
        const review_t *twin = g_hash_table_lookup(by_id, review->id);
        if (twin && !same_text(twin, review))
            return err_set(err, ERR_INPUT, "two different reviews are named %s", review->id);
        if (twin || (!review->fields->len && !json_object_size(review->scores)))
            continue;
        g_hash_table_insert(by_id, review->id, review);
        g_ptr_array_add(self->reviews, g_steal_pointer(&all->pdata[i]));
        if (split_review(self, review, err) < 0)
            return -1;
    }
    return 0;
}

int version_complete(version_t *self, err_t *err)
{
    if (!self->document) {
        document_add_front(version_start_document(self), self->title, self->abstract);
        self->full_text = false;
    }
    const node_t *title = document_first(self->document, NODE_TITLE);
    if (!self->title)
        self->title = g_strdup(title ? title->text : "");
    if (!self->abstract)
        self->abstract = document_abstract(self->document);
    if (document_split(self->document, err) < 0 || complete_reviews(self, err) < 0)
        return err_prefix(err, "%s: paper %s", self->source, self->paper);
    return 0;
}
