# libFuzzer on every parser: see docs/formats.md. Each FUZZ_TARGET in this folder is one target.
FUZZ := $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_HARNESS := $(call find,tests/fuzz,*.c)
FUZZ_TARGETS ?= $(shell sed -n 's/^FUZZ_TARGET.\([a-z_]*\).*/\1/p' $(FUZZ_HARNESS))

# Only what reads outside bytes is built again, to keep this short. The rest is linked as it is.
FUZZED := cartography/base/% cartography/text/% cartography/features/% cartography/model/model.c \
          cartography/model/predictor.c cartography/round/% \
          $(addprefix cartography/learn/,linear.c libsvm.c targets.c examples.c data_map.c) \
          $(addprefix cartography/encoder/,charsmap.c normalizer.c subwords.c tokenizer.c \
            tensor.c word_vectors.c) \
          $(addprefix workers/models/encoders/,fasttext.c safetensors.c tokenizer_json.c \
            vector_stream.c word_files.c) \
          proto/message.c proto/params.c sampler/formats/% sampler/store/address.c \
          sampler/store/shard.c sampler/service/operations/item_frame.c sampler/transfer/backup.c \
          sampler/studies/scaling/judgments.c sampler/studies/scaling/tuples.c sampler/studies/scaling/study.c \
          sampler/doors/label_studio/config.c sampler/local/map/allenai_read.c \
          $(addprefix sampler/studies/reviews/,corpus/% formats/% links/%)
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/obj/%.o,$(FUZZ_HARNESS) $(filter $(FUZZED),$(SOURCES)))

$(FUZZ)/obj/%.o: %.c | $(BUILD)/packages/build $(BUILD)/packages/lint
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(C_DIALECT) -O1 -gline-tables-only -fsanitize=fuzzer-no-link $(SANITIZERS) \
	  -MMD -MP -c -o $@ $<

$(FUZZ)/fuzzer: $(FUZZ_OBJECTS) $(ARCHIVE)
	@$(FUZZ_CC) -fsanitize=fuzzer $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: fuzz fuzz-quick
fuzz: $(addprefix fuzz/,$(FUZZ_TARGETS))
fuzz-quick: $(addprefix fuzz-quick/,$(FUZZ_TARGETS))

# The long runs add to their corpus from one call to the next.
fuzz/%: $(FUZZ)/fuzzer
	@tests/fuzz/run $< $* $(FUZZ)/corpus/$* -max_total_time=$(FUZZ_SECONDS)

fuzz-quick/%: $(FUZZ)/fuzzer
	@rm -rf $(FUZZ)/quick/$*
	@tests/fuzz/run $< $* $(FUZZ)/quick/$* -seed=1 -runs=1000

-include $(FUZZ_OBJECTS:.o=.d)
