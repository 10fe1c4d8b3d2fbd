import pytest

from tests.support.study import Study, make_truth


@pytest.fixture
def study(shared_stack, request):
    """Makes a Study under the test's own name, from make_truth's keywords and the settings."""

    def start(n, truth=None, settings=None, **kinds):
        project = request.node.name[5:45]
        return Study(shared_stack, truth or make_truth(n, **kinds), project, **(settings or {}))

    return start
