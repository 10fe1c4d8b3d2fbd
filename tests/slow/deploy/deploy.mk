# The deployment files against the strongest tools that need no container engine.
.PHONY: test-deploy
CLUSTER_TOOLS := $(VENVS)/cluster

$(CLUSTER_TOOLS)/bin/kubectl:
	micromamba create -qy -p $(CLUSTER_TOOLS) -c conda-forge \
	    kubernetes-server kubernetes-client etcd docker-compose

test-deploy: deb $(VENVS)/test/ready $(CLUSTER_TOOLS)/bin/kubectl $(BUILD)/packages/deploy
	CARTAL_DEB=$(abspath $(DEB)) PATH="$$PATH:$(abspath $(CLUSTER_TOOLS))/bin" \
	    $(VENVS)/test/bin/pytest -c tests/pytest.ini tests/slow/deploy
