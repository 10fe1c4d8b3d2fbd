# The deployment files against the strongest tools that need no container engine.
.PHONY: test-deploy
CLUSTER_TOOLS := $(VENVS)/cluster

$(CLUSTER_TOOLS)/bin/kubectl:
	micromamba create -qy -p $(CLUSTER_TOOLS) -c conda-forge \
	    kubernetes-server kubernetes-client etcd docker-compose

test-deploy: deb $(VENVS)/test/ready $(CLUSTER_TOOLS)/bin/kubectl $(BUILD)/packages/deploy
	CARTAL_DEB=$(abspath $(DEB)) PATH="$$PATH:$(abspath $(CLUSTER_TOOLS))/bin" \
	    $(VENVS)/test/bin/pytest -c tests/pytest.ini tests/slow/deploy

# The local stack on Redis 8, whose start and whose files differ from Debian's Redis 7.
.PHONY: test-redis8
$(VENVS)/redis8/bin/redis-server:
	micromamba create -qy -p $(VENVS)/redis8 -c conda-forge 'redis-server>=8'

test-redis8: $(BUILD)/cartal $(VENVS)/test/ready $(VENVS)/redis8/bin/redis-server
	PATH="$(abspath $(VENVS))/redis8/bin:$$PATH" \
	    $(VENVS)/test/bin/pytest -c tests/pytest.ini \
	    tests/slow/deploy/redis8.py $(wildcard tests/damage/*_*.py)
