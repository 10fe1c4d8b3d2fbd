/* CSV, TSV and xlsx as people and spreadsheets save them. */
#include "sampler/formats/read/grid.h"
#include "tests/support/reading.h"

#define CLEAN "a|Too vague|harsh\nb|Café, thanks|mild\n"

TEST(every_way_of_saving_a_table_gives_the_clean_result)
{
    static const char *const files[] = {
        "id,text,label\na,Too vague,harsh\nb,\"Café, thanks\",mild\n",
        "\ufeffid,text,label\r\na,Too vague,harsh\r\nb,\"Café, thanks\",mild",
        "id,text,label\ra,Too vague,harsh\rb,\"Café, thanks\",mild\r",
        "id;text;label\na;Too vague;harsh\nb;Café, thanks;mild\n",
        "id\ttext\tlabel\na\tToo vague\tharsh\nb\tCafé, thanks\tmild\n",
        "sep=|\nid|text|label\na|Too vague|harsh\nb|Café, thanks|mild\n",
        "\n,,\nid,text,label\n\na,Too vague,harsh\n , ,\nb,\"Café, thanks\",mild\n,,\n",
        "Reviews,,\nMonday\n\nid,text,label\na,Too vague,harsh\nb,\"Café, thanks\",mild\n",
        ",id,text,label\n0,a,Too vague,harsh\n1,b,\"Café, thanks\",mild\n",
        "Unnamed: 0,id,text,label\n0,a,Too vague,harsh\n1,b,\"Café, thanks\",mild\n",
        "ID ,TEXT\u00a0,Label \na,Too vague, harsh\nb,\"Café, thanks\",mild\u00a0\n",
        "id, text, label\na, Too vague, harsh\nb, \"Café, thanks\", mild\n",
        "label,text,id,,\nharsh,Too vague,a,,\nmild,\"Café, thanks\",b,,\n",
        "\"id\",\"text\",label\n\"a\",\"Too vague\",harsh\nb,\"Café, thanks\",\"mild\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_rows(READ("a.csv", files[i]), CLEAN);
        assert_rows(READ("a pipe", files[i]), CLEAN);
    }
}

TEST(a_mark_or_the_flag_decides_the_encoding)
{
    const char *table = "id\ttext\tlabel\r\na\tToo vague\tharsh\r\nb\tCafé, thanks\tmild\r\n";
    static const struct {
        const char *saved_as, *flag, *refusal;
    } files[] = {
        {"UTF-16", NULL},
        {"UTF-32", NULL},
        {"UTF-16BE", "utf-16be", "line 1: a NUL byte"},
        {"CP1252", "windows-1252", "line 3: not valid UTF-8"},
        {"GB18030", "gb18030", "line 3: not valid UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        gsize size;
        g_autofree char *bytes =
            g_convert(table, -1, files[i].saved_as, "UTF-8", NULL, &size, NULL);
        read_options_t options = {.encoding = files[i].flag};
        assert_rows(reading_of_bytes("a.txt", bytes, size, options), CLEAN);
        if (!files[i].flag)
            continue;
        reading_t unaided = reading_of_bytes("a.txt", bytes, size, (read_options_t){0});
        assert_refused(unaided, ERR_INPUT, files[i].refusal);
        assert_refused(unaided, ERR_INPUT, "--encoding");
    }
    assert_refused(READ("a.csv", table, .encoding = "klingon"), ERR_USAGE, "klingon");
}

TEST(quotes_that_are_ordinary_characters_stay)
{
    assert_rows(READ("a.csv", "text,label\na 5\" disk,x\n"), "#|a 5\" disk|x\n");
    assert_rows(READ("a.tsv", "text\tlabel\n\"No\" he said\tx\n"), "#|\"No\" he said|x\n");
    const char *stray = "text\tlabel\n\"one\tx\ntwo\"\ty\n";
    assert_contains(READ("a.tsv", stray).notes, "--no-quotes");
    assert_rows(READ("a.tsv", stray, .no_quotes = true), "#|\"one|x\n#|two\"|y\n");
}

TEST(a_broken_row_is_refused_by_its_line)
{
    assert_refused(READ("a.csv", "text,label\n\"two\nlines\",x\n\"open,y\nnext,z\n"), ERR_INPUT,
                   "a.csv, line 4: a quote in this row is never closed");
    assert_refused(READ("a.csv", "text,label\nfine,x\nnot, quoted,y\n"), ERR_INPUT,
                   "line 3: column 3 has a value");
    assert_refused(READ("a.csv", "text,label\n\"say \"hi\" now\",x\n"), ERR_INPUT, "not doubled");
}

TEST(one_column_keeps_its_commas)
{
    assert_rows(READ("a.csv", "text\nyes, really\n\"no; never\"\n"),
                "#|yes, really\n#|no; never\n");
}

TEST(a_text_that_holds_another_tables_header_stays_a_text)
{
    assert_rows(READ("a.csv", "text,label\nfirst,x\n\"no\tid\ttext\tlabel\tyear\",y\n"),
                "#|first|x\n#|no\tid\ttext\tlabel\tyear|y\n");
    assert_rows(READ("a.csv", "Comments, labels\nid;text;label\na;Too vague;harsh\n"),
                "a|Too vague|harsh\n");
}

TEST(a_guarded_tab_alone_is_an_empty_row)
{
    assert_rows(READ("a.csv", "'\t"), "");
    assert_rows(READ("a.csv", "'\t\ntext,label\n'\t\nfine,x\n"), "#|fine|x\n");
}

TEST(a_table_without_a_header_has_numbered_columns)
{
    const char *table = "3,Stocks fall,Markets closed lower\n2,Cup final,A late goal\n";
    assert_refused(READ("a.csv", table), ERR_INPUT, "--no-header");
    assert_rows(READ("a.csv", table, .no_header = true, .text = "2,3", .label = "1"),
                "#|Stocks fall Markets closed lower|3\n#|Cup final A late goal|2\n");
}

TEST(rows_are_whole_across_the_blocks_that_are_read)
{
    g_autoptr(GString) table = g_string_new("id,text\r\n");
    g_autoptr(GString) expected = g_string_new("");
    for (int i = 0; i < 90000; i++) {
        g_string_append_printf(table, "%d,\"%*s\"\"é\r\n🙂\"\r\n", i, i % 37, "x");
        g_string_append_printf(expected, "%d|%*s\"é\r\n🙂\n", i, i % 37, "x");
    }
    ck_assert(strcmp(READ("a.csv", table->str).rows, expected->str) == 0);
    gsize size;
    g_autofree char *wide = g_convert(table->str, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    ck_assert(strcmp(reading_of_bytes("a.csv", wide, size, (read_options_t){0}).rows,
                     expected->str) == 0);
    g_string_append(table, "last,\xff\r\n");
    assert_refused(READ("a.csv", table->str), ERR_INPUT, "line 180002: not valid UTF-8");
}

TEST(a_workbook_from_libreoffice_reads_as_its_csv)
{
    read_options_t options = {.id = "", .label = "score"};
    reading_t csv = reading_of_path(source_path("tests/fuzz/seeds/csv/reviews.csv"), options);
    g_autoptr(GString) expected = g_string_new(csv.rows);
    g_string_replace(expected, "007", "r3", 1);
    ck_assert_uint_eq(csv.n, 5);
    assert_rows(reading_of_path(source_path("tests/fuzz/seeds/zip/reviews.xlsx"), options),
                expected->str);
}

TEST(a_workbook_has_rich_text_gaps_dates_and_formulas)
{
    const char *path = xlsx_write(
        "a.xlsx",
        "<row r='2'><c r='A2' t='s'><v>0</v></c><c r='B2' t='s'><v>1</v></c>"
        "<c r='C2' t='inlineStr'><is><t>day</t></is></c><c r='D2' t='str'><v>ok</v></c></row>"
        "<row r='5'><c r='A5' t='s'><v>2</v></c><c r='B5'><f>1/10</f><v>0.10000000000000001</v></c>"
        "<c r='C5' s='1'><v>45292</v></c></row>"
        "<row r='6'><c r='A6' t='s'><v>0</v></c><c r='B6' t='e'><v>#N/A</v></c>"
        "<c r='D6' t='b'><v>1</v></c></row><row r='9'><c r='B9'><v>1</v></c></row>",
        "<si><t>text</t></si><si><t>label</t></si><si><r><t>Bold</t></r>"
        "<r><t xml:space='preserve'> &amp;_x000D_plain</t></r><rPh><t>sound</t></rPh></si>");
    reading_t reading = reading_of_path(path, (read_options_t){0});
    assert_rows(reading,
                "#|Bold &\rplain|0.1|{\"day\":\"2024-01-01\"}\n#|text||{\"ok\":\"TRUE\"}\n");
    assert_contains(reading.notes, "line 9: skipped");
    assert_refused(reading_of_path(path, (read_options_t){.sheet = "Other"}), ERR_INPUT,
                   "its sheets are: Data");
}

TEST(a_damaged_workbook_is_refused)
{
    const char *missing_string = xlsx_write("a.xlsx", "<row><c t='s'><v>7</v></c></row>", "");
    assert_refused(reading_of_path(missing_string, (read_options_t){0}), ERR_INPUT, "not valid");
    assert_refused(READ("a.xlsx", "PK\3\4 and no more"), ERR_INPUT, "not a whole xlsx");
    assert_refused(READ("a.xlsx", "\xd0\xcf\x11\xe0 old"), ERR_INPUT, "save it as .xlsx");
}

TEST(a_grid_holds_any_table_by_column)
{
    err_t err;
    write_file("a.jsonl", "{\"Best Item\":\"x\"}\n\n{\"n\":[1, 2],\"Best Item\":7}\n");
    OWNED(grid) *grid = grid_read("a.jsonl", NULL, &err);
    ck_assert_uint_eq(grid->n_rows, 2);
    ck_assert_uint_eq(grid->lines[1], 3);
    ck_assert_str_eq(strings_get(grid_column(grid, "best_item"), 1), "7");
    ck_assert_str_eq(strings_get(grid_column(grid, "n"), 0), "");
    ck_assert_str_eq(strings_get(grid_column(grid, "n"), 1), "[1,2]");
    ck_assert_ptr_null(grid_column(grid, "worst"));
}
