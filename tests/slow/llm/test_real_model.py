"""`cartal suggest --llm` against llama.cpp's server."""

import os
import subprocess
import urllib.request

import pytest

from tests.support.stack import free_port, wait_for
from tests.support.study import TOPICS, Study, make_truth

KEY = "key-of-the-test"


@pytest.fixture
def llama(tmp_path):
    port = free_port()
    command = [os.environ["LLAMA_SERVER"], "-m", os.environ["LLAMA_MODEL"], "--api-key", KEY]
    command += ["--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-np", "2", "-t", "1"]

    def is_ready():
        assert server.poll() is None, (tmp_path / "llama.log").read_text()
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    with open(tmp_path / "llama.log", "wb") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        wait_for(is_ready, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def test_a_real_model_labels_fifty_texts(stack, llama):
    study = Study(stack, make_truth(56), classes=list(TOPICS), retrain_every=0)
    study.answer(list(study.truth)[:6])
    command = ["suggest", "p", "--llm", llama, "--model", "smol", "--examples", 2, "--parallel", 2]
    assert "CARTAL_LLM_KEY" in stack.run(*command).stderr
    [summary] = stack.json(*command, env={**stack.env, "CARTAL_LLM_KEY": KEY}, timeout=1800)
    print(summary)
    assert (summary["answered"], summary["failed"], summary["remaining"]) == (50, 0, 0)
    assert summary["prompt_tokens"] > summary["completion_tokens"] > 50
    status = study.call("status")
    assert (status["labeled"], status["sources"][0]["items"]) == (6, 50)
