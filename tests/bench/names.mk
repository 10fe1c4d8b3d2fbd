# Benchmarks of class names and of certificates. See docs/class-names.md and docs/certificates.md.
.PHONY: bench-certificates
bench: bench-certificates

bench-certificates: $(BUILD)/tests/bench/certificates
	@$<
