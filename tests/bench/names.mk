# See docs/models.md and docs/certificates.md.
.PHONY: bench-class-names bench-certificates bench-certified
bench: bench-class-names bench-certificates bench-certified

BENCH_VECTORS ?= $(BUILD)/bench
NAMED_SETS ?= banking77 agnews subj trec offensive disapere

$(BENCH_VECTORS)/%.npy: | $(BUILD)/cartal
	@mkdir -p $(@D)
	$(BUILD)/cartal embed $(CARTAL_DATA)/suite/$(subst -,/,$*).jsonl --encoder all-MiniLM-L6-v2 -o $@

bench-class-names: $(BUILD)/tests/bench/class_names $(if $(wildcard $(CARTAL_DATA)), \
  $(foreach split,train test,$(NAMED_SETS:%=$(BENCH_VECTORS)/%-$(split).npy)))
	@test -d $(CARTAL_DATA) || { echo "skipped: this needs the data sets in $(CARTAL_DATA)"; exit; }; \
	echo '| Set | No label | Area | With names | ECE: labels | and pool | picked |'; \
	for skew in '' skewed; do for set in $(NAMED_SETS); do \
	  $< $(CARTAL_DATA)/suite/$$set $(BENCH_VECTORS)/$$set $$skew || exit; done; done

bench-certificates: $(BUILD)/tests/bench/certificates
	@$<

# `make bench-certified RUNS='subj subj:random'` makes only those runs.
bench-certified: $(BUILD)/cartal $(VENVS)/test/ready
	BENCH_VECTORS=$(BENCH_VECTORS) $(VENVS)/test/bin/python -m tests.bench.certified $(RUNS)
