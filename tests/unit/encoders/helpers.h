/* Shorthands for the encoder's suites. What they return lives until the test ends. */
#pragma once

#include "tests/support/test.h"
#include "workers/models/encoders/encoder.h"

#include <math.h>

static inline encoder_t *open_ok(const char *spec)
{
    err_t err = {0};
    encoder_t *encoder = encoder_open(spec, NULL, &err);
    ck_assert_msg(encoder, "%s", err.message);
    return encoder;
}

/* The message with which opening fails. */
static inline const char *refusal(const char *spec)
{
    err_t err = {0};
    OWNED(encoder) *encoder = encoder_open(spec, NULL, &err);
    ck_assert_msg(!encoder, "%s opened", spec);
    return test_keep(g_strdup(err.message));
}

static inline const char *identity_of(const char *spec)
{
    OWNED(encoder) *encoder = open_ok(spec);
    return test_keep(g_strdup(encoder_identity(encoder)));
}

static inline const float *embed_all(const encoder_t *encoder, const strings_t *texts)
{
    err_t err = {0};
    float *rows = encoder_embed(encoder, texts, NULL, &err);
    ck_assert_msg(rows, "%s", err.message);
    test_keep((char *)rows);
    return rows;
}

static inline const float *embed_one(const encoder_t *encoder, const char *text)
{
    OWNED(strings) *texts = strings_of((const char *[]){text, NULL});
    return embed_all(encoder, texts);
}

static inline double cosine(const float *a, const float *b, size_t n)
{
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < n; i++) {
        ab += (double)a[i] * b[i];
        aa += (double)a[i] * a[i];
        bb += (double)b[i] * b[i];
    }
    return ab / sqrt(aa * bb);
}

/* Such as "1 5 2". */
static inline const char *ids_text(const uint32_t *ids, size_t n)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < n; i++)
        g_string_append_printf(text, i ? " %u" : "%u", ids[i]);
    return test_keep(g_string_free(text, FALSE));
}
