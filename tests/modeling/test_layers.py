import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from hf_ksent.modeling.layers import AttentionPooling, BiRNN, Convolution, ScalarMix, last_states

LENGTHS = torch.tensor([7, 1, 4])
MASK = torch.arange(7) < LENGTHS[:, None]


@pytest.fixture
def states():
    torch.manual_seed(0)
    return torch.randn(3, 7, 5)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("padded", [True, False])
@pytest.mark.parametrize("width", [1, 2, 3, 4, 7])
def test_convolution_equals_conv1d(states, width, padded):
    ours, reference = Convolution(5, 4, width, padded), nn.Conv1d(5, 4, width, padding="same" if padded else "valid")
    reference.load_state_dict({"weight": ours.weight.view(4, width, 5).transpose(1, 2), "bias": ours.bias})
    assert_close(ours(states), reference(states.transpose(1, 2)).transpose(1, 2))


@pytest.mark.parametrize("cell", [nn.LSTM, nn.GRU])
def test_birnn_equals_a_packed_bidirectional_rnn(states, cell):
    ours, reference = BiRNN(cell, 5, 4), cell(5, 4, batch_first=True, bidirectional=True)
    leftward = {f"{name}_reverse": weight for name, weight in ours.leftward.state_dict().items()}
    reference.load_state_dict(ours.rightward.state_dict() | leftward)
    packed, final = reference(pack_padded_sequence(states, LENGTHS, batch_first=True, enforce_sorted=False))

    assert_close(ours(states, MASK), pad_packed_sequence(packed, batch_first=True)[0])
    assert_close(last_states(ours(states, MASK), MASK), torch.cat(list(final[0] if cell is nn.LSTM else final), -1))


def test_attention_pooling_follows_the_formula(states):
    pooling = AttentionPooling(5)
    context, weights = pooling(states, MASK)
    expected = (states[2, :4] @ pooling.score.weight[0]).softmax(0)

    assert_close(weights[2], torch.cat([expected, torch.zeros(3)]))
    assert_close(context[2], expected @ states[2, :4])


def test_the_scalar_mix_starts_as_a_mean_and_weighs_by_softmax(states):
    mix = ScalarMix(3)
    assert_close(mix(list(states)), states.mean(0))
    mix.load_state_dict({"scores": torch.tensor([1.0, 1.0, 2.0]).log(), "gamma": torch.tensor([4.0])})
    assert_close(mix(list(states)), states[0] + states[1] + 2 * states[2])
