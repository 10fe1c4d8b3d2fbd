#include "sampler/formats/promise.h"

#include "sampler/formats/file_system.h"

/* Each entry is one format. */
static const char *const formats[] = {
    ".csv",
    ".tsv .tab",
    ".jsonl .ndjson .jl",
    ".json",
    ".xlsx",
    ".ris",
    ".html .htm",
    ".svg",
    ".npy",
    ".fasttext .ft",
    ".libsvm .svm .svmlight",
};

static const char never_written[] =
    ".xls .xlsm .xlsb .ods .numbers .parquet .pq .arrow .feather .orc .avro .h5 .hdf5 .npz .pkl "
    ".pickle .joblib .rds .rda .rdata .sav .dta .mat .arff .db .sqlite .sqlite3 .sql .xml .yaml "
    ".yml .toml .bib .nbib .enw .conll .spacy .md .tex .pdf .doc .docx .odt .rtf .pptx .png .jpg "
    ".jpeg .gif .webp .tif .tiff .eps .onnx .safetensors .gz .tgz .bz2 .xz .zst .zip .7z .tar";

static const char *format_of(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (file_has_extension(path, formats[i]))
            return formats[i];
    return file_has_extension(path, never_written) ? never_written : NULL;
}

const char *promise_of(const char *path)
{
    return format_of(path) ? strrchr(path, '.') : NULL;
}

int promise_check(const char *option, const char *path, const char *extension, err_t *err)
{
    const char *promised = format_of(path);
    /* Many call JSON Lines by the shorter name, and the readers take both. */
    bool json = g_str_equal(extension, ".jsonl") && file_has_extension(path, ".json");
    if (!promised || promised == format_of(extension) || json)
        return 0;
    if (!*extension)
        return err_set(err, ERR_USAGE,
                       "%s writes cartal's own format, not %s; leave that ending off, or use "
                       "one such as .cartal",
                       option, promise_of(path));
    return err_set(err, ERR_USAGE,
                   "%s cannot write %s; its only format is %s, so end the name in that", option,
                   promise_of(path), extension);
}
