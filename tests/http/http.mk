# The HTTP suite against a server that is built with the sanitizers. tests/support/stack.py fails
# a test on a report from any process.
.PHONY: sanitize-http
sanitize-http:
	$(MAKE) pytest ONLY=tests/http BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 $(SANITIZERS)'
