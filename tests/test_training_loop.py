import errno
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
import safetensors.torch
import torch
from toy_training import CHILD_SETTINGS, SETTINGS, run

from krpds.errors import KrpdsError
from krpds.research.training import loop
from krpds.research.training.learner import number_type
from krpds.research.training.loop import FitSettings
from krpds.research.training.place import Place
from krpds.research.training.presets import paper_recipe
from krpds.research.training.processes import processes
from krpds.research.training.recipe import begin
from krpds.research.training.transd import TransDSettings
from krpds.storage import settings_from

TOY = str(Path(__file__).with_name("toy_training.py"))


def same(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


@pytest.fixture
def second_a_step(monkeypatch):
    monkeypatch.setattr(loop, "monotonic", count().__next__)


def test_the_loss_falls_and_each_epoch_is_reported(tmp_path, capsys):
    ended = []
    _, losses, _ = run(tmp_path / "run", after_epoch=ended.append)
    assert losses[-1] < losses[0] / 3
    assert ended == [0, 1, 2, 3]
    printed = capsys.readouterr()
    assert not printed.out
    assert "toy: done after 20 steps" in printed.err


@pytest.mark.parametrize(("killed_at", "saved_at"), [(6, 5), (8, 6), (16, 15)])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, killed_at, saved_at):
    whole, whole_losses, _ = run(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "killed", killed_at=killed_at)
    resumed, losses, steps = run(tmp_path / "killed")
    assert steps == 20 - saved_at
    assert losses == whole_losses
    assert same(whole, resumed)


@pytest.mark.parametrize("other", [{"settings": replace(SETTINGS, seed=5)}, {"data_id": "other"}])
def test_the_checkpoint_of_another_run_is_refused(tmp_path, other):
    run(tmp_path / "run")
    with pytest.raises(KrpdsError, match="other data or settings"):
        run(tmp_path / "run", **other)


def test_a_truncated_checkpoint_is_refused(tmp_path):
    path = tmp_path / "run"
    run(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(KrpdsError, match="not a readable checkpoint"):
        run(path)


def test_a_newer_checkpoint_is_refused_by_name(tmp_path):
    safetensors.torch.save_file({"weight": torch.zeros(1)}, tmp_path / "run", {"version": "2"})
    with pytest.raises(KrpdsError, match="run: not a checkpoint of this version"):
        run(tmp_path / "run")


def test_a_process_killed_mid_epoch_resumes_to_the_same_weights(tmp_path):
    child = subprocess.run([sys.executable, TOY, "killed", tmp_path], check=False, timeout=300)
    assert child.returncode == -signal.SIGKILL
    resumed, _, steps = run(tmp_path / "killed")
    assert steps == 20 - 6
    assert same(resumed, run(tmp_path / "whole")[0])


@pytest.mark.skipif(sys.platform != "linux" or torch.cuda.is_available(), reason="for Linux's CPUs")
def test_two_processes_match_one_with_accumulation(tmp_path, second_a_step):
    """Five batches an epoch leave the second process idle in each last step, and its clock runs fast."""
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launch += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, *launch, TOY, "shared", tmp_path]
    children = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert children.returncode == 0, children.stderr
    assert children.stderr.count("toy: done after") == len(CHILD_SETTINGS)
    for name, settings in CHILD_SETTINGS.items():
        alone, _, _ = run(tmp_path / f"{name}-alone", replace(settings, accumulation=2))
        for rank in (0, 1):
            assert same(alone, safetensors.torch.load_file(tmp_path / f"{name}-{rank}")), (name, rank)
        assert run(tmp_path / name, replace(settings, accumulation=2))[2] == 0  # one can resume two


def test_early_stopping_restores_the_best_weights_after_a_resume(tmp_path):
    settings = replace(SETTINGS, epochs=9, patience=2, decay=False)
    options = {"dev_loss": iter([3.0, 1.0, 2.0, 1.0]).__next__, "curve": tmp_path / "curve.json"}
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "run", settings, killed_at=18, **options)
    weights, losses, _ = run(tmp_path / "run", settings, **options)
    assert len(losses) == 4
    assert same(weights, run(tmp_path / "two", replace(settings, epochs=2))[0])
    again, _, steps = run(tmp_path / "run", settings, **options)
    assert steps == 0
    assert same(weights, again)
    curve = json.loads(options["curve"].read_text())
    assert curve["dev"] == [[5, 3.0], [10, 1.0], [15, 2.0], [20, 1.0]]
    assert [step for step, _ in curve["train"]] == list(range(1, 21))
    assert (curve["version"], curve["label"], curve["steps"], curve["epochs"]) == (1, "toy", 20, 4)


def test_no_patience_never_stops_early(tmp_path):
    assert len(run(tmp_path / "run", dev_loss=count().__next__)[1]) == SETTINGS.epochs


def test_the_time_budget_is_counted_across_resumes_and_drives_the_decay(tmp_path, second_a_step, monkeypatch):
    rates, step = [], loop.Learner.step
    monkeypatch.setattr(loop.Learner, "step", lambda self, rate: (rates.append(rate), step(self, rate)))
    settings = replace(SETTINGS, epochs=100, minutes=0.2, learning_rate=0.12, warmup_steps=0)
    options = {"dev_loss": count(9, -1).__next__, "curve": tmp_path / "curve.json"}
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "run", settings, killed_at=7, **options)
    run(tmp_path / "run", settings, **options)
    assert rates == pytest.approx([left / 100 for left in range(12, 0, -1)])
    curve = json.loads(options["curve"].read_text())
    assert (curve["seconds"], curve["epochs"], curve["dev"]) == (12, 2.4, [[5, 9], [10, 8], [12, 7]])


def test_a_long_curve_is_thinned_to_means(tmp_path):
    place = Place()
    for step in range(1, 1002):
        place.add_step(1, float(step), 0.0, 1001)
        place.dev.append([step, abs(step - 500)])
    place.write_curve(tmp_path / "curve.json", "long")
    curve = json.loads((tmp_path / "curve.json").read_text())
    assert curve["train"] == [[step, step - 3.5] for step in range(8, 1001, 8)] + [[1001, 1001]]
    assert len(curve["dev"]) < 300
    assert [500, 0] in curve["dev"]


def test_precisions_can_follow_each_other_and_resume(tmp_path):
    exact = run(tmp_path / "fp32")[0]
    for precision in ("bf16", "fp16"):
        settings = replace(SETTINGS, precision=precision)
        weights, losses, _ = run(tmp_path / precision, settings)
        assert losses[-1] < losses[0] / 2
        assert not same(weights, exact)
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path / f"{precision}-killed", settings, killed_at=14)
        assert same(weights, run(tmp_path / f"{precision}-killed", settings)[0])
    assert same(exact, run(tmp_path / "again")[0])


@pytest.mark.parametrize(("feature", "expected"), [("avx512_f", torch.float32), ("amx_bf16", torch.bfloat16)])
def test_auto_is_bf16_only_in_hardware(monkeypatch, feature, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {feature: True})
    assert number_type("auto", torch.device("cpu")) == expected


def test_a_full_disk_leaves_the_earlier_checkpoint_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "disk" / "run"
    with monkeypatch.context() as patch, pytest.raises(KrpdsError, match="No space left"):
        run(path, after_epoch=lambda _: patch.setattr(os, "fsync", full))
    assert list(path.parent.iterdir()) == [path]
    resumed, _, steps = run(path)
    assert steps == 20 - 3
    assert same(resumed, run(tmp_path / "whole")[0])


@pytest.mark.parametrize(
    "wrong", [{"precision": "int8"}, {"accumulation": 0}, {"minutes": -1}, {"betas": [2]}, {"seed": 2**64}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(KrpdsError, match=f"fit.json: .*{next(iter(wrong))}"):
        settings_from(FitSettings, wrong, "fit.json")


def test_a_deeply_nested_change_is_refused():
    with pytest.raises(KrpdsError, match="betas must be a list"):
        paper_recipe("paper", changes=["betas=" + "[" * 100_000])


def test_a_negative_seed_is_refused_where_numpy_would_fail():
    with pytest.raises(KrpdsError, match="seed must be 0 or more"):
        TransDSettings(seed=-1)


def test_the_folder_of_a_papers_model_is_never_trained_over(tmp_path):
    (tmp_path / "paper.json").touch()
    with pytest.raises(KrpdsError, match="holds a finished model"):
        begin(tmp_path)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "accelerate", None)
    with pytest.raises(KrpdsError, match=r"krpds\[train\]"):
        processes.__wrapped__()


def test_muon_learns_and_resumes_to_the_same_weights(tmp_path):
    def trained(checkpoint, killed_at=None):
        torch.manual_seed(0)
        model, rows, steps = torch.nn.Linear(128, 160), torch.randn(4, 32, 128), count(1)

        def loss(batch):
            if next(steps) == killed_at:
                raise KeyboardInterrupt
            return model(batch.to(loop.training_device())).square().mean()

        settings = replace(SETTINGS, learning_rate=0.02, muon=True)
        return loop.fit(model, lambda _: list(rows), loss, settings, checkpoint, "toy"), model.state_dict()

    losses, weights = trained(tmp_path / "whole")
    assert losses[-1] < losses[0] / 3
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "killed", killed_at=8)
    assert same(trained(tmp_path / "killed")[1], weights)
