/* What is just within a limit is read, and what is past it is refused without reading on. */
#include "sampler/formats/file.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/source.h"
#include "tests/support/reading.h"

#include <unistd.h>
#include <zlib.h>

static const char *around(const char *before, size_t n, char filler, const char *after)
{
    g_autofree char *middle = g_strnfill(n, filler);
    return test_keep(g_strconcat(before, middle, after, NULL));
}

TEST(a_text_an_id_and_a_label_have_a_length)
{
    ck_assert_uint_eq(READ("a.csv", around("text\n", FORMAT_MAX_TEXT, 'x', "\n")).n, 1);
    assert_refused(READ("a.csv", around("text\n", FORMAT_MAX_TEXT + 1, 'x', "\n")), ERR_LIMIT,
                   "line 2: the text is longer than the limit of 1 MiB");
    ck_assert_uint_eq(READ("a.csv", around("text,id\na,", FORMAT_MAX_NAME, 'x', "")).n, 1);
    assert_refused(READ("a.csv", around("text,id\na,", FORMAT_MAX_NAME + 1, 'x', "")), ERR_LIMIT,
                   "the id is longer");
    assert_refused(READ("a.csv", around("text,label\na,", FORMAT_MAX_NAME + 1, 'x', "")), ERR_LIMIT,
                   "a label is longer");
}

/* The NUL after the long row would be another error, if the reader came that far. */
TEST(an_endless_row_is_refused_at_the_limit)
{
    static const char *const starts[][2] = {
        {"a.txt", ""},
        {"a.csv", "text,label\n\""},
        {"a.jsonl", "{\"text\":\""},
        {"a.json", "[{\"text\":\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        const char *file = around(starts[i][1], FORMAT_MAX_LINE + (1 << 20), 'x', "");
        assert_refused(reading_of_bytes(starts[i][0], file, strlen(file) + 1, (read_options_t){0}),
                       ERR_LIMIT, "limit of 16 MiB");
    }
}

static const char *nested(size_t depth)
{
    return around("{\"text\":\"a\",\"x\":", depth - 1, '[', around("", depth - 1, ']', "}"));
}

TEST(nesting_has_a_depth)
{
    ck_assert_uint_eq(READ("a.jsonl", nested(FORMAT_MAX_NESTING)).n, 1);
    assert_refused(READ("a.jsonl", nested(FORMAT_MAX_NESTING + 1)), ERR_LIMIT, "nested deeper");
    assert_refused(READ("a.jsonl", nested(1000000)), ERR_LIMIT, "nested deeper");
}

TEST(classes_are_counted_but_scores_are_not)
{
    g_autoptr(GString) classes = g_string_new("text,label\n");
    g_autoptr(GString) scores = g_string_new("text,label\na,-1\n");
    for (int i = 0; i < FORMAT_MAX_CLASSES; i++) {
        g_string_append_printf(classes, "a,c%d\n", i);
        g_string_append_printf(scores, "a,%d.5\n", i);
    }
    ck_assert_uint_eq(READ("a.csv", classes->str).n, FORMAT_MAX_CLASSES);
    ck_assert_uint_eq(READ("a.csv", scores->str).n, FORMAT_MAX_CLASSES + 1);
    g_string_append(classes, "a,another\n");
    assert_refused(READ("a.csv", classes->str), ERR_LIMIT, "line 4098: more classes");
}

TEST(columns_are_counted)
{
    assert_refused(READ("a.csv", around("text,label\na,", FORMAT_MAX_COLUMNS, ',', "")), ERR_LIMIT,
                   "more columns");
    g_autoptr(GString) rows = g_string_new("");
    for (int i = 0; i < FORMAT_MAX_COLUMNS; i++)
        g_string_append_printf(rows, "{\"text\":\"a\",\"key%d\":1}\n", i);
    assert_refused(READ("a.jsonl", rows->str), ERR_LIMIT, "16384 columns");
}

TEST(gzip_may_not_unpack_without_end)
{
    gzFile piece = gzopen("piece.gz", "wb");
    gzputs(piece, around("text", 1 << 20, ' ', "\n"));
    gzclose(piece);
    err_t err;
    g_autoptr(GBytes) packed = file_read("piece.gz", SIZE_MAX, &err);
    g_autoptr(GByteArray) file = g_byte_array_new();
    for (int i = 0; i < 1024; i++)
        pack_array(file, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), 1);
    g_autoptr(GBytes) content = g_bytes_new_static(file->data, file->len);
    OWNED(source) *source = source_open("a.gz", content, &err);
    static char block[1 << 20];
    size_t blocks = 0;
    while (source_read(source, block, sizeof block, &err) > 0)
        blocks++;
    assert_contains(err.message, "unpacks to more than");
    ck_assert_uint_eq(blocks, FORMAT_FREE_INFLATION / sizeof block);
}

static reading_t reading_of_command(const char *command)
{
    FILE *pipe = popen(command, "re"); // NOLINT(cert-env33-c)
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", fileno(pipe));
    reading_t reading = reading_of_path(path, (read_options_t){0});
    pclose(pipe);
    return reading;
}

TEST(a_pipe_is_read_whole_but_an_endless_one_is_refused)
{
    ck_assert_uint_eq(reading_of_command("echo id,text; seq -f %g,word 400000").n, 400000);
    ck_assert_uint_eq(reading_of_command("head -c 3420000 /dev/urandom | base64 | gzip -1").n,
                      60000);
    assert_refused(reading_of_command("tr '\\0' x </dev/zero"), ERR_LIMIT, "limit of 16 MiB");
    assert_refused(reading_of_path("/dev/zero", (read_options_t){0}), ERR_INPUT, "NUL byte");
}

TEST(chunks_are_bounded_and_a_failure_repeats)
{
    g_autoptr(GString) rows = g_string_new("");
    for (int i = 0; i < ITEMS_CHUNK_ROWS + 10; i++)
        g_string_append(rows, "{\"text\":\"a\"}\n");
    write_file("a.jsonl", g_string_append(rows, "{broken\n")->str);
    err_t err;
    OWNED(reader) *reader = reader_open("a.jsonl", NULL, &err);
    OWNED(items) *chunk = NULL;
    ck_assert_int_eq(reader_next(reader, &chunk, &err), 0);
    ck_assert_uint_eq(chunk->n, ITEMS_CHUNK_ROWS);
    ck_assert_uint_eq(chunk->ids->n, ITEMS_CHUNK_ROWS);
    for (int again = 0; again < 2; again++) {
        OWNED(items) *none = NULL;
        ck_assert_int_eq(reader_next(reader, &none, &err), -1);
        assert_contains(err.message, "line 4107");
    }
}

TEST(output_appears_whole_or_not_at_all)
{
    err_t err;
    OWNED(output) *output = output_open(write_file("out.txt", "old"), &err);
    fputs("half", output_stream(output));
    output_destroy(&output);
    ck_assert_str_eq(read_file("out.txt"), "old");
    ck_assert_int_eq(symlink("out.txt", "link"), 0);
    ck_assert_int_eq(file_write("link", "new", 3, &err), 0);
    ck_assert_str_eq(read_file("out.txt"), "new");
    ck_assert_int_eq(file_write("/dev/full", "new", 3, &err), -1);
    assert_contains(err.message, "no space left");
}
