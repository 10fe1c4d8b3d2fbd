/* The cache's layout, below models--OWNER--NAME/:
 *
 *     refs/REVISION             the commit that a branch or tag stood for
 *     blobs/CHECKSUM            a file's content
 *     snapshots/COMMIT/FILE     a link to its blob
 *     .no_exist/COMMIT/FILE     empty: the model has no such file
 */
#include "workers/models/encoders/hub.h"

#include "workers/models/encoders/download.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    SHA1_DIGITS = 40,
    SHA256_DIGITS = 64,
    DEFAULT_STALL_SECONDS = 30,
    MAX_RETRIES = 3,
    FIRST_PAUSE_MS = 100, /* doubles each time */
    MAX_PAUSE_SECONDS = 30,
};

struct hub_model {
    char *repository, *revision;
    char *commit; /* NULL until it is known */
    char *folder, *lock_folder;
    bool exists; /* a file of it has been found */
    const progress_t *progress;
};

/* NULL for an empty value too. */
static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool setting_is_on(const char *name)
{
    return g_regex_match_simple("^(1|on|yes|true)$", setting(name) ?: "", G_REGEX_CASELESS, 0);
}

/* The path in a variable, or else `parent`/`child`. Caller frees. */
static char *path_setting(const char *name, const char *parent, const char *child)
{
    const char *value = setting(name);
    if (value && g_str_has_prefix(value, "~/"))
        return g_build_filename(g_get_home_dir(), value + 2, NULL);
    return value ? g_strdup(value) : g_build_filename(parent, child, NULL);
}

static char *home_path_setting(const char *name, const char *child)
{
    g_autofree char *home = path_setting("HF_HOME", g_get_user_cache_dir(), "huggingface");
    return path_setting(name, home, child);
}

/* Caller frees. NULL for none. */
static char *find_token(void)
{
    if (setting_is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        return NULL;
    g_autofree char *path = home_path_setting("HF_TOKEN_PATH", "token");
    g_autofree char *token = g_strdup(setting("HF_TOKEN"));
    if (!token && !g_file_get_contents(path, &token, NULL, NULL))
        return NULL;
    g_strchug(token);
    token[strcspn(token, " \r\n")] = '\0';
    return *token ? g_steal_pointer(&token) : NULL;
}

static bool is_checksum(const char *text, size_t digits)
{
    return strspn(text, "0123456789abcdef") == digits && !text[digits];
}

bool hub_is_name(const char *name)
{
    return g_regex_match_simple(
        "^(?<part>[A-Za-z0-9_][A-Za-z0-9_.-]{0,95})(/(?&part))?(@(?&part))?$", name,
        G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

hub_model_t *hub_model_new(const char *name, const progress_t *progress)
{
    hub_model_t *self = g_new0(hub_model_t, 1);
    g_auto(GStrv) parts = g_strsplit(name, "@", 2);
    self->repository = g_strconcat(strchr(name, '/') ? "" : "sentence-transformers/", *parts, NULL);
    self->revision = g_strdup(parts[1] ?: "main");
    self->progress = progress;

    g_autofree char *cache = home_path_setting(
        setting("HF_HUB_CACHE") ? "HF_HUB_CACHE" : "HUGGINGFACE_HUB_CACHE", "hub");
    g_auto(GStrv) owner_and_name = g_strsplit(self->repository, "/", 2);
    g_autofree char *leaf = g_strjoin("--", "models", owner_and_name[0], owner_and_name[1], NULL);
    self->folder = g_build_filename(cache, leaf, NULL);
    self->lock_folder = g_build_filename(cache, ".locks", leaf, NULL);
    return self;
}

void hub_model_destroy(hub_model_t **self_p)
{
    hub_model_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->repository);
    g_free(self->revision);
    g_free(self->commit);
    g_free(self->folder);
    g_free(self->lock_folder);
    g_free(self);
}

static void recall_commit(hub_model_t *self)
{
    g_autofree char *ref = g_build_filename(self->folder, "refs", self->revision, NULL);
    g_autofree char *commit = NULL;
    if (!g_file_get_contents(ref, &commit, NULL, NULL))
        commit = g_strdup(self->revision);
    if (is_checksum(g_strstrip(commit), SHA1_DIGITS))
        self->commit = g_steal_pointer(&commit);
}

/* `kind` is "snapshots" or ".no_exist". Caller frees. */
static char *entry_path(const hub_model_t *self, const char *kind, const char *file)
{
    return g_build_filename(self->folder, kind, self->commit, file, NULL);
}

/* Whether the cache has the file or knows that there is none. */
static bool recall(hub_model_t *self, const char *file, char **path)
{
    if (!self->commit)
        recall_commit(self);
    if (!self->commit)
        return false;
    g_autofree char *present = entry_path(self, "snapshots", file);
    g_autofree char *absent = entry_path(self, ".no_exist", file);
    if (g_file_test(present, G_FILE_TEST_IS_REGULAR))
        *path = g_steal_pointer(&present);
    return *path || g_file_test(absent, G_FILE_TEST_EXISTS);
}

static int write_failure(const char *path, err_t *err)
{
    return err_set(err, ERR_SYSTEM, "cannot write %s: %s (HF_HOME moves the cache)", path,
                   g_strerror(errno));
}

static int make_parent(const char *path, err_t *err)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) ? write_failure(parent, err) : 0;
}

static int write_small_file(const char *path, const char *content, err_t *err)
{
    if (make_parent(path, err))
        return -1;
    return g_file_set_contents(path, content, -1, NULL) ? 0 : write_failure(path, err);
}

/* A large file's ETag is its SHA-256, and a small one's is its id in Git. */
static bool matches_checksum(const char *path, const char *checksum)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return false;
    size_t size = g_mapped_file_get_length(file);
    bool in_git = strlen(checksum) == SHA1_DIGITS;
    g_autoptr(GChecksum) sum = g_checksum_new(in_git ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    g_autofree char *git_header = g_strdup_printf("blob %zu", size);
    if (in_git)
        g_checksum_update(sum, (const guchar *)git_header, (gssize)strlen(git_header) + 1);
    g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(file), (gssize)size);
    return g_str_equal(g_checksum_get_string(sum), checksum);
}

static int link_blob(const hub_model_t *self, const char *file, const char *checksum, err_t *err)
{
    g_autofree char *link = entry_path(self, "snapshots", file);
    g_autoptr(GString) target = g_string_new("../../");
    for (const char *at = file; (at = strchr(at, '/')); at++)
        g_string_append(target, "../");
    g_string_append_printf(target, "blobs/%s", checksum);
    if (make_parent(link, err))
        return -1;
    unlink(link); /* one whose blob was deleted */
    return symlink(target->str, link) ? write_failure(link, err) : 0;
}

static int keep_download(hub_model_t *self, const char *file, const char *temporary,
                         const download_reply_t *reply, err_t *err)
{
    if (!is_checksum(reply->commit, SHA1_DIGITS) ||
        !(is_checksum(reply->etag, SHA1_DIGITS) || is_checksum(reply->etag, SHA256_DIGITS)))
        return err_set(err, ERR_UNAVAILABLE,
                       "%s came without the hub's commit and checksum: check HF_ENDPOINT and any "
                       "proxy",
                       file);
    if (!matches_checksum(temporary, reply->etag))
        return err_set(err, ERR_UNAVAILABLE,
                       "%s arrived damaged (its checksum differs) and was discarded: try again",
                       file);
    g_autofree char *blob = g_build_filename(self->folder, "blobs", reply->etag, NULL);
    if (make_parent(blob, err))
        return -1;
    if (rename(temporary, blob))
        return write_failure(blob, err);
    if (!self->commit) {
        g_autofree char *ref = g_build_filename(self->folder, "refs", self->revision, NULL);
        self->commit = g_strdup(reply->commit);
        if (write_small_file(ref, self->commit, err))
            return -1;
    }
    return link_blob(self, file, reply->etag, err);
}

/* Whether a model works without the file, but then gives other vectors. */
static bool shapes_vectors(const char *file)
{
    return g_str_equal(file, "modules.json") || g_str_equal(file, "sentence_bert_config.json");
}

static int download_patiently(const hub_model_t *self, const download_request_t *request,
                              const char *path, download_reply_t *reply, err_t *err)
{
    for (int retries = 0;; retries++) {
        if (download(request, path, reply, err))
            return -1;
        bool busy = reply->status == 429 || reply->status >= 500;
        bool unsure = reply->status == 404 && self->exists && !reply->no_such_entry;
        if (!(busy && retries < MAX_RETRIES) && !(unsure && retries == 0))
            return 0;
        long asked_ms = 1000 * CLAMP(reply->retry_after, 0, MAX_PAUSE_SECONDS);
        g_usleep(1000 * (gulong)MAX(asked_ms, FIRST_PAUSE_MS << retries));
    }
}

static int take_reply(hub_model_t *self, const char *file, const char *temporary,
                      const download_reply_t *reply, err_t *err)
{
    long status = reply->status;
    if (status == 200)
        return keep_download(self, file, temporary, reply, err);
    /* A mirror may answer 404 when it fails to reach the hub, so that is asked again next time. */
    if (status == 404 && self->exists && !reply->no_such_entry) {
        if (shapes_vectors(file))
            progress_note(self->progress,
                          "%s has no %s by a mirror's word alone; if it does have one, the vectors "
                          "will differ",
                          self->repository, file);
        return 0;
    }
    if (status == 404 && self->exists) {
        g_autofree char *marker = entry_path(self, ".no_exist", file);
        return write_small_file(marker, "", err);
    }
    /* The hub does not tell a private model from a missing one. */
    if (status == 401 || status == 403 || status == 404)
        return err_set(err, ERR_NOT_FOUND,
                       "not a file or folder, and the hub offers no %s at revision %s (HTTP %ld): "
                       "check the owner and name, or set HF_TOKEN for a private or gated model",
                       self->repository, self->revision, status);
    return err_set(err, ERR_UNAVAILABLE, "the hub answered HTTP %ld for %s: try again later",
                   status, file);
}

static int download_file(hub_model_t *self, const char *file, err_t *err)
{
    g_autofree char *escaped = g_uri_escape_string(file, "/", FALSE);
    g_autofree char *url =
        g_build_path("/", setting("HF_ENDPOINT") ?: "https://huggingface.co", self->repository,
                     "resolve", self->commit ?: self->revision, escaped, NULL);
    g_autofree char *token = find_token();
    g_autofree char *stage = g_strdup_printf("downloading %s (kB)", file);
    long stall_seconds = strtol(setting("HF_HUB_DOWNLOAD_TIMEOUT") ?: "", NULL, 10);
    download_request_t request = {url, token,
                                  stall_seconds > 0 ? stall_seconds : DEFAULT_STALL_SECONDS, stage,
                                  self->progress};
    /* One name under the lock, so that interrupted downloads do not pile up. */
    g_autofree char *temporary = g_build_filename(self->lock_folder, "cartal.incomplete", NULL);
    download_reply_t reply;
    int rc = download_patiently(self, &request, temporary, &reply, err)
                 ?: take_reply(self, file, temporary, &reply, err);
    unlink(temporary);
    return rc;
}

/* Of several workers that want one model, one downloads it and the others wait. */
static int download_once(hub_model_t *self, const char *file, char **path, err_t *err)
{
    g_autofree char *lock_path = g_build_filename(self->lock_folder, "cartal.lock", NULL);
    if (make_parent(lock_path, err))
        return -1;
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return write_failure(lock_path, err);
    int rc = TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) ? write_failure(lock_path, err) : 0;
    if (rc == 0 && !recall(self, file, path)) {
        rc = download_file(self, file, err);
        recall(self, file, path);
    }
    close(lock);
    return rc;
}

int hub_model_fetch(hub_model_t *self, const char *file, char **path, err_t *err)
{
    *path = NULL;
    bool offline = setting_is_on("HF_HUB_OFFLINE");
    bool known = recall(self, file, path);
    if (!known && !offline && download_once(self, file, path, err))
        return -1;
    self->exists |= *path != NULL;
    if (offline && !self->exists)
        return err_set(err, ERR_NOT_FOUND, "HF_HUB_OFFLINE is set, and the model is not in %s",
                       self->folder);
    if (offline && !known && shapes_vectors(file))
        return err_set(err, ERR_NOT_FOUND,
                       "HF_HUB_OFFLINE is set, and the cache does not say whether the model has a "
                       "%s; use it once online, or name its folder in %s/snapshots",
                       file, self->folder);
    return 0;
}
