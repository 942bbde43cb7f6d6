"""A second task for an ELMo classifier: its biLM goes on predicting each token's neighbours (Rei 2017).

One pass of the LSTMs then serves both tasks, so pretraining for longer costs little, and the labels cannot make the
biLM forget the language. The softmax is dropped after training.
"""

from typing import Any

from torch import Tensor, nn

from hf_ksent.core.errors import KsentError
from hf_ksent.modeling.base import KsentPreTrainedModel
from hf_ksent.modeling.bilm import BiLM, BiLMForPreTraining, neighbour_losses
from hf_ksent.torch_runtime.checkpoints import load_checkpoint


class LanguageTask(nn.Module):
    """The softmax of the biLM in `folder`. Until `remove` it is part of `model`, so checkpoints hold it."""

    def __init__(self, model: KsentPreTrainedModel, folder: str, weight: float) -> None:
        super().__init__()
        pretrained, _ = load_checkpoint(folder, classifier_only=False)
        if not isinstance(pretrained, BiLMForPreTraining):
            raise KsentError(
                f"training.language_task needs the softmax of a biLM, but {folder} is a classifier. "
                "Name a biLM, or set it to 0."
            )
        self.heads, self.output_table, self.prior = pretrained.heads, pretrained.output_table, pretrained.prior
        self.weight = weight
        self.hook = model.encoder.elmo.bilm.register_forward_hook(self._remember)
        model.language_task = self

    def _remember(self, bilm: BiLM, _: Any, layers: list[Tensor]) -> None:
        self.last_pass = bilm, layers[-1]

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The weighted loss of the batch that the classifier has just read."""
        bilm, states = self.last_pass
        table = self.output_table or bilm.token_table
        losses = neighbour_losses(states, input_ids, attention_mask.bool(), self.heads, table, self.prior)
        return self.weight * losses.sum() / max(len(losses), 1)

    def remove(self, model: KsentPreTrainedModel) -> None:
        self.hook.remove()
        del model.language_task
