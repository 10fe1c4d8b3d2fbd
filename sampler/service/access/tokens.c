#include "sampler/service/access/tokens.h"

#include <errno.h>
#include <sys/random.h>

/* Lets people and secret scanners recognize a token. */
#define TOKEN_PREFIX "cartal_"

enum {
    SECRET_BYTES = 24,
    MAX_NAME_BYTES = 200,
};

static const role_t roles[] = {ROLE_ADMIN, ROLE_ANNOTATOR, ROLE_WORKER};

/* A token has 192 random bits, so a fast hash without a salt gives nothing away. */
static json_t *hash_token(const char *token)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    return json_string(hash);
}

typedef struct {
    token_checked_fn *done;
    void *context;
} check_t;

static void on_checked(void *context, store_reply_t *reply, const err_t *failure)
{
    g_autofree check_t *check = context;
    if (failure) {
        check->done(check->context, NULL, failure);
        return;
    }
    caller_t caller = {
        .project = params_string(reply->result, "project"),
        .annotator = params_string(reply->result, "annotator"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (g_strcmp0(params_string(reply->result, "role"), role_name(roles[i])) == 0)
            caller.role = roles[i];
    check->done(check->context, &caller, NULL);
}

void token_check(store_t *store, const char *token, token_checked_fn *done, void *context)
{
    if (!token) {
        done(context, &(caller_t){.role = ROLE_ADMIN}, NULL);
    } else if (!*token) {
        done(context, NULL, &(err_t){ERR_DENIED, "this server needs a token"});
    } else {
        json_auto_t *args = json_pack("{s:o}", "hash", hash_token(token));
        store_start(store, &(store_call_t){.function = "token_check", .args = args}, on_checked,
                    g_memdup2(&(check_t){done, context}, sizeof(check_t)));
    }
}

static void admit(void *call, const caller_t *caller, const err_t *failure)
{
    if (failure)
        call_fail(call, failure);
    else
        call_admit(call, caller);
}

void token_guard(void *context G_GNUC_UNUSED, call_t *call, const char *token)
{
    token_check(call->store, token, admit, call);
}

static char *new_token(err_t *err)
{
    uint8_t secret[SECRET_BYTES];
    if (getentropy(secret, sizeof secret) < 0) {
        err_set(err, ERR_SYSTEM, "cannot get random bytes: %s", g_strerror(errno));
        return NULL;
    }
    GString *token = g_string_new(TOKEN_PREFIX);
    for (size_t i = 0; i < sizeof secret; i++)
        g_string_append_printf(token, "%02x", secret[i]);
    return g_string_free(token, FALSE);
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

static json_t *create_token(call_t *call, err_t *err)
{
    g_autofree char *token = check_holder(call, err) < 0 ? NULL : new_token(err);
    if (!token)
        return NULL;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *created = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    json_t *record = json_pack("{s:o, s:s}", "hash", hash_token(token), "created", created);
    json_object_update(record, call->params);
    json_t *result = store_ask(call->store, "token_create", NULL, record, err);
    if (result)
        json_object_set_new(result, "token", json_string(token));
    return result;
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

const param_t token_params[] = {ROLE_PARAM, PROJECT_PARAM, ANNOTATOR_PARAM, NOTE_PARAM, {0}};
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
             .help = "Each with id, role, created, and any project, annotator and note"},
            {0},
        },
    .read_only = true,
    .function = "token_list",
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
