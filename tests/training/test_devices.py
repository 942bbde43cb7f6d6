import pytest

from hf_ksent.training import precision, processes
from hf_ksent.training.recipe import Training


@pytest.mark.parametrize("asked", ["auto", "bf16"])
@pytest.mark.parametrize(
    ("on_cpu", "fast", "expected"), [(True, True, "bf16"), (True, False, "fp32"), (False, True, "fp32")]
)
def test_a_recurrent_model_takes_bf16_only_where_it_is_safe(asked, on_cpu, fast, expected, monkeypatch):
    monkeypatch.setattr(precision, "has_fast_bf16", lambda _: fast)
    assert precision.choose_precision(Training(precision=asked), on_cpu, recurrent=True) == expected
    plain = precision.choose_precision(Training(precision=asked), on_cpu, recurrent=False)
    assert plain == ("bf16" if fast or asked == "bf16" else "fp32")


def test_several_gpus_do_not_multiply_the_batch(tmp_path):
    arguments = processes.OneDeviceArguments(str(tmp_path), per_device_train_batch_size=8, use_cpu=True)
    arguments._n_gpu = 4  # what transformers sets where it finds four
    assert (arguments.n_gpu, arguments.train_batch_size) == (1, 8)


def test_processes_on_cpus_wait_a_day_for_each_other(monkeypatch):
    class Joined(Exception):
        pass

    def join(backend, timeout=None, **_):
        raise Joined(backend, timeout and timeout.days)

    environment = {"WORLD_SIZE": "2", "RANK": "0", "LOCAL_RANK": "0", "LOCAL_WORLD_SIZE": "2"}
    environment |= {"ACCELERATE_USE_CPU": "true", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(processes.distributed, "init_process_group", join)
    monkeypatch.setattr(processes.PartialState, "_shared_state", {})
    with pytest.raises(Joined) as joined:
        processes.on_main_process(list)
    assert joined.value.args == ("gloo", 1)
