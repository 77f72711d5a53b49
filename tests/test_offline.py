"""With no network, a cached encoder is enough, and a missing one is named."""

import os
import subprocess
import sys

from krpds.model import Model
from krpds.reasoning.encoder import DEFAULT_ENCODER


def ask_offline(**environment):
    command = [sys.executable, "-m", "krpds", "ask", "What is the phone number of Heron Park?"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_cached_encoder_needs_no_network():
    Model.load()  # fills the cache
    done = ask_offline()
    assert "555-0135" in done.stdout, done.stderr


def test_with_no_cache_the_message_says_what_to_fetch(tmp_path):
    done = ask_offline(HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path / "hub"))
    assert (done.returncode, done.stdout) == (1, "")
    _loading_line, message = done.stderr.splitlines()
    assert f"hf download {DEFAULT_ENCODER} " in message
