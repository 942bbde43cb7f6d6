import pytest
import torch

from hf_ksent.training.optimizers import Muon


@pytest.mark.parametrize("shape", [(32, 96), (96, 32), (48, 48)])
def test_muon_takes_the_steps_that_torchs_own_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape) * 0.1
    ours, theirs = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone())
    optimizers = [
        Muon([{"params": [ours], "lr": 0.01}], weight_decay=1.0),
        torch.optim.Muon([theirs], lr=0.01, weight_decay=1.0, ns_steps=3, adjust_lr_fn="match_rms_adamw"),
    ]
    for gradient in torch.randn(5, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()  # torch's rounds to bf16
