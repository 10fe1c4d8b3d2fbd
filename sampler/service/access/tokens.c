#include "sampler/service/access/tokens.h"

#include "proto/message.h"

#include <errno.h>
#include <sys/random.h>

/* Lets people and secret scanners recognize a token. */
#define TOKEN_PREFIX "cartal_"

enum {
    SECRET_BYTES = 24,
    MAX_NAME_BYTES = 200,
};

static char *keyed_hash(const char *key, const char *text)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), text, -1);
}

/* A token has 192 random bits, so a fast hash without a salt gives nothing away. */
char *token_hash(const char *token)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
}

char *token_seal(const char *token)
{
    return keyed_hash(token, "seal");
}

static char *new_salt(err_t *err)
{
    uint8_t bytes[SECRET_BYTES];
    if (getentropy(bytes, sizeof bytes) == 0)
        return g_base64_encode(bytes, sizeof bytes);
    err_set(err, ERR_SYSTEM, "cannot get random bytes: %s", g_strerror(errno));
    return NULL;
}

/* A retry must get the same token, and Redis must not hold it. So Redis remembers a random salt
 * with the request, and the token comes from that and from what only the caller knows. */
static char *derive_token(const char *callers_secret, const char *salt)
{
    g_autofree char *digits = keyed_hash(callers_secret, salt);
    return g_strdup_printf(TOKEN_PREFIX "%.*s", 2 * SECRET_BYTES, digits);
}

static int check_holder(const call_t *call, err_t *err)
{
    const char *role = params_string(call->params, "role");
    const char *annotator = params_string(call->params, "annotator");
    const char *note = params_string(call->params, "note");
    bool annotates = g_str_equal(role, role_name(ROLE_ANNOTATOR));
    if (annotates && !(call->project && annotator && *annotator))
        return err_set(err, ERR_USAGE, "an annotator's token needs a project and an annotator");
    if (!annotates && annotator)
        return err_set(err, ERR_USAGE, "only an annotator's token names an annotator");
    if (note && strlen(note) > MAX_NAME_BYTES)
        return err_set(err, ERR_LIMIT, "a note may take %d bytes at most", MAX_NAME_BYTES);
    return 0;
}

static json_t *show_time(int64_t seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%SZ");
    return json_string(text);
}

/* 0 for never. No token outlives the one that made it, or that one would never end. */
static int64_t end_of_life(const call_t *call, int64_t now)
{
    int64_t asked = params_int(call->params, "ttl"), makers = call->caller.expires;
    int64_t ttl = asked ? asked : call->policy->token_ttl;
    int64_t end = ttl ? now + 1 + ttl : 0; /* `now` was rounded down */
    return end && makers ? MIN(end, makers) : MAX(end, makers);
}

/* What differs between two attempts at one request. It goes as a blob, since those are not
 * compared. */
static GBytes *describe_attempt(const call_t *call, const char *callers_secret, const char *salt)
{
    g_autofree char *token = derive_token(callers_secret, salt);
    g_autofree char *hash = token_hash(token);
    int64_t now = g_get_real_time() / G_USEC_PER_SEC, end = end_of_life(call, now);
    json_auto_t *attempt =
        json_pack("{s:s, s:s, s:o}", "hash", hash, "salt", salt, "created", show_time(now));
    if (end)
        json_object_update_new(
            attempt, json_pack("{s:I, s:o}", "ends", (json_int_t)end, "expires", show_time(end)));
    char *text = json_dumps(attempt, JSON_COMPACT);
    return g_bytes_new_take(text, strlen(text));
}

static json_t *create_token(call_t *call, err_t *err)
{
    g_autofree char *salt = check_holder(call, err) < 0 ? NULL : new_salt(err);
    g_autofree char *key = !salt ? NULL : call->key ? g_strdup(call->key) : new_salt(err);
    if (!key)
        return NULL;
    g_autofree char *callers_secret = g_strconcat(call->caller.seal, key, NULL);
    g_autofree char *hidden_key = keyed_hash(callers_secret, "key");
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, describe_attempt(call, callers_secret, salt));
    store_call_t request = {.function = "token_create",
                            .args = call->params,
                            .blobs = blobs,
                            .key = call->key ? hidden_key : NULL};
    OWNED(store_reply) *reply = store_wait(call->store, &request, err);
    if (!reply)
        return NULL;
    g_autofree char *token = derive_token(callers_secret, params_string(reply->result, "salt"));
    json_object_del(reply->result, "salt");
    json_object_set_new(reply->result, "token", json_string(token));
    return json_incref(reply->result);
}

static int compare_ages(const void *a, const void *b)
{
    int order = g_strcmp0(params_string(a, "created"), params_string(b, "created"));
    return order ? order : g_strcmp0(params_string(a, "id"), params_string(b, "id"));
}

static json_t *list_tokens(call_t *call, err_t *err)
{
    json_auto_t *by_id = json_object(); /* a scan may meet one twice */
    json_auto_t *cursor = json_string("0");
    while (cursor) {
        json_auto_t *page = store_ask(call->store, "token_page", call->project,
                                      json_pack("{s:o}", "cursor", g_steal_pointer(&cursor)), err);
        if (!page)
            return NULL;
        json_object_update(by_id, json_object_get(page, "tokens"));
        cursor = json_incref(json_object_get(page, "cursor"));
    }
    g_autoptr(GList) tokens = NULL;
    for (void *at = json_object_iter(by_id); at; at = json_object_iter_next(by_id, at))
        tokens = g_list_prepend(tokens, json_object_iter_value(at));
    tokens = g_list_sort(tokens, compare_ages);
    json_t *list = json_array();
    for (GList *link = tokens; link; link = link->next)
        json_array_append(list, link->data);
    return json_pack("{s:o}", "tokens", list);
}

static void describe_caller(call_t *call)
{
    call_reply(call, json_pack("{s:s, s:s*, s:s*}", "role", role_name(call->caller.role), "project",
                               call->caller.project, "annotator", call->caller.annotator));
}

#define ROLE_PARAM                                                \
    {                                                             \
        "role", PARAM_STRING, "ROLE", "What the holder may do",   \
            .required = true, .choices = "admin|annotator|worker" \
    }
#define PROJECT_PARAM                                                        \
    {                                                                        \
        "project", PARAM_STRING, "PROJECT", "The only project that it opens" \
    }
#define ANNOTATOR_PARAM                                                     \
    {                                                                       \
        "annotator", PARAM_STRING, "NAME", "The name that its labels carry" \
    }
#define NOTE_PARAM                                     \
    {                                                  \
        "note", PARAM_STRING, "TEXT", "What it is for" \
    }
#define ID_PARAM                                                                        \
    {                                                                                   \
        "id", PARAM_STRING, "ID", "Names the token, and is no secret", .required = true \
    }

const param_t token_params[] = {
    ROLE_PARAM,
    PROJECT_PARAM,
    ANNOTATOR_PARAM,
    NOTE_PARAM,
    {"ttl", PARAM_INT, "SECONDS", "When it expires, if not as the server's --token-ttl says",
     .min = 1, .max = POLICY_LONGEST_TTL},
    {0},
};
const param_t token_scope_param[] = {
    {"project", PARAM_STRING, "PROJECT", "Only among the tokens of this project"},
    {0},
};
static const param_t id_param[] = {ID_PARAM, {0}};

static const operation_t whoami = {
    .name = "whoami",
    .summary = "Show the caller's role, project and name",
    .result = (const param_t[]){ROLE_PARAM, PROJECT_PARAM, ANNOTATOR_PARAM, {0}},
    .roles = ROLE_ANNOTATOR | ROLE_WORKER,
    .read_only = true,
    .start = describe_caller,
};

static const operation_t token_create = {
    .name = "token_create",
    .summary = "Make a token",
    .params = {token_params},
    .result =
        (const param_t[]){
            {"token", PARAM_STRING, .help = "The secret, shown only this once", .required = true},
            {"created", PARAM_STRING, .help = "When it was made", .required = true},
            {"expires", PARAM_STRING, .help = "When it ends, if ever"},
            ID_PARAM,
            ROLE_PARAM,
            PROJECT_PARAM,
            ANNOTATOR_PARAM,
            NOTE_PARAM,
            {0},
        },
    .work = create_token,
};

static const operation_t token_list = {
    .name = "token_list",
    .summary = "List the tokens, without their secrets",
    .params = {token_scope_param},
    .result =
        (const param_t[]){
            {"tokens", PARAM_ARRAY, .required = true,
             .help = "Each with id, role, created, and any project, annotator, note and expires"},
            {0},
        },
    .read_only = true,
    .work = list_tokens,
};

static const operation_t token_revoke = {
    .name = "token_revoke",
    .summary = "End a token at once, on every server",
    .params = {id_param, token_scope_param},
    .result = id_param,
    .function = "token_revoke",
};

const operation_t *const token_operations[] = {&whoami, &token_create, &token_list, &token_revoke,
                                               NULL};
