"""What every architecture has in common: the encoder's interface, the head and the loss."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import ModelOutput

from .base_config import FORMAT_VERSION as FORMAT_VERSION
from .base_config import LINEAR_PATH_FORMAT
from .base_config import KsentConfig as KsentConfig
from .base_config import NewerFormatError as NewerFormatError
from .layers import InputLayer, zero_padding
from .linear_path import LinearPath
from .relevance import RelevanceRules


class Encoded(NamedTuple):
    states: Tensor  # (batch, positions, hidden)
    pooled: Tensor  # (batch, output_size)
    attention: Tensor | None = None  # (batch, tokens): sums to one, zero on padding


@dataclass
class KsentModelOutput(ModelOutput):
    last_hidden_state: Tensor | None = None
    pooler_output: Tensor | None = None
    attentions: tuple[Tensor, ...] | None = None
    hidden_states: tuple[Tensor, ...] | None = None  # the embeddings, then `last_hidden_state`


def real_tokens(input_ids: Tensor, attention_mask: Tensor | None, pad_token_id: int) -> Tensor:
    return input_ids != pad_token_id if attention_mask is None else attention_mask.bool()


def token_mask(input_ids: Tensor | None, attention_mask: Tensor | None, embeds: Tensor | None, pad: int) -> Tensor:
    """`real_tokens`, for a model that also takes embeddings alone."""
    if input_ids is not None:
        return real_tokens(input_ids, attention_mask, pad)
    if embeds is None:
        raise ValueError("There is nothing to read: pass input_ids or inputs_embeds.")
    return torch.ones_like(embeds[..., 0], dtype=torch.bool) if attention_mask is None else attention_mask.bool()


class KsentPreTrainedModel(PreTrainedModel):
    base_model_prefix = "encoder"
    accepts_loss_kwargs = False  # or Trainer skips loss scaling under gradient accumulation

    def _init_weights(self, module: nn.Module) -> None:
        # PyTorch's own schemes: the inherited N(0, 0.02) suits transformers, and skips GRUs and bare parameters.
        if reset := getattr(module, "reset_parameters", None):
            reset()

    def frozen_modules(self) -> list[nn.Module]:
        """The parts that the config keeps out of training."""
        return []

    def post_init(self) -> None:
        super().post_init()
        self._freeze()

    def _freeze(self) -> None:
        for module in self.base_model.frozen_modules():
            module.requires_grad_(False)

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(*args, **kwargs)
        (loaded[0] if isinstance(loaded, tuple) else loaded)._freeze()  # loading makes every parameter trainable
        return loaded

    def set_vocabulary(self, tokens: list[str]) -> Self:
        """Tell the parts that read characters how each token id is spelt. Call it once on a new model."""
        for module in self.modules():
            if hasattr(module, "spell"):
                module.spell(tokens)
        return self

    def per_token_tensors(self) -> list[Tensor]:
        """Tensors with a row for each token id, other than the input embeddings."""
        return []

    def word_vectors(self) -> nn.Embedding | None:
        return getattr(self.base_model, "embeddings", None)

    def _resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        if (old := self.word_vectors()) is None:
            raise ValueError(f"This {self.config.model_type} has no token embeddings to resize: train a new model.")
        embeddings = self._get_resized_embeddings(old, *args, **kwargs).requires_grad_(old.weight.requires_grad)
        self.base_model.embeddings = embeddings
        for tensor in self.per_token_tensors():
            resized = tensor.new_zeros(embeddings.num_embeddings, *tensor.shape[1:])
            resized[: len(tensor)] = tensor.data[: len(resized)]
            tensor.data = resized
        return embeddings


class KsentModel(KsentPreTrainedModel):
    """An encoder in two steps, so that an explanation can work on the embeddings between them."""

    output_size: int
    embeddings: Any  # the word vectors, or None
    has_attention = False
    reads_input_ids = False  # whether `encode` needs them beside the embeddings

    def post_init(self) -> None:
        self.input_layer = InputLayer(self.embed, self.word_vectors)
        super().post_init()

    def get_input_embeddings(self) -> nn.Module:
        """The layer whose output is `inputs_embeds`: the word vectors' table, where the model reads nothing else."""
        table = self.word_vectors()
        return self.input_layer if table is None or self.per_token_tensors() else table

    def set_input_embeddings(self, value: nn.Module) -> None:
        if not isinstance(value, InputLayer):  # which is only a view of this model
            self.embeddings = value

    def embed(self, input_ids: Tensor) -> Tensor:
        """(batch, tokens) -> (batch, tokens, embedding), each token on its own. Zeros stand for no token."""
        return self.embeddings(input_ids)

    def encode(self, embeddings: Tensor, input_ids: Tensor, mask: Tensor) -> Encoded:
        raise NotImplementedError

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        output_attentions: bool | None = None,
        inputs_embeds: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **_: Any,
    ) -> KsentModelOutput:
        """`inputs_embeds` stands in for `embed(input_ids)`."""
        mask = token_mask(input_ids, attention_mask, inputs_embeds, self.config.pad_token_id)
        if input_ids is None and self.reads_input_ids:
            raise ValueError("This model spells n-grams from its tokens: pass input_ids along with inputs_embeds.")
        embeddings = self.input_layer(input_ids, self.embed) if inputs_embeds is None else inputs_embeds
        states, pooled, attention = self.encode(embeddings, cast(Tensor, input_ids), mask)
        output = KsentModelOutput(states, pooled)
        if self.config.output_hidden_states if output_hidden_states is None else output_hidden_states:
            output["hidden_states"] = (embeddings, states)
        if self.config.output_attentions if output_attentions is None else output_attentions:
            if attention is None:
                warnings.warn(f"This {self.config.model_type} has no attention, so attentions is None.", stacklevel=1)
            else:
                output["attentions"] = (attention,)
        return output


def classification_loss(logits: Tensor, labels: Tensor, problem_type: str, weights: Tensor | None = None) -> Tensor:
    """Single-label `labels` are class ids (batch,) or probabilities (batch, labels). `weights` are per label."""
    logits = logits.float()
    if problem_type == "regression":
        return F.mse_loss(logits, labels.to(logits).view_as(logits))
    if problem_type == "multi_label_classification":
        return F.binary_cross_entropy_with_logits(logits, labels.to(logits), pos_weight=weights)
    return F.cross_entropy(logits, labels if labels.is_floating_point() else labels.view(-1), weight=weights)


class KsentForSequenceClassification(KsentPreTrainedModel):
    """Any encoder, then dropout and one linear layer. A linear path, if there is one, adds to the logits."""

    encoder_class: ClassVar[type[KsentModel]]
    default_explanation: ClassVar[str] = "lrp"  # an architecture names another method if that measures better

    def __init__(self, config: KsentConfig) -> None:
        super().__init__(config)
        self.encoder = self.encoder_class(config)
        self.dropout = nn.Dropout(config.dropout)
        self.classifier = nn.Linear(self.encoder.output_size, config.num_labels)
        self.input_layer = InputLayer(self.embed, self.word_vectors)
        self.linear_path: LinearPath | None = None
        if config.linear_features:
            self.add_linear_path(config.linear_features)
        self.post_init()

    def add_linear_path(self, features: int) -> LinearPath:
        """An empty one, for the caller to fill."""
        self.config.linear_features, self.config.format_version = features, LINEAR_PATH_FORMAT
        self.linear_path = LinearPath(self.config.vocab_size, features, self.config.num_labels).train(self.training)
        return self.linear_path

    def per_token_tensors(self) -> list[Tensor]:
        own = [] if self.linear_path is None else [self.linear_path.syllables.spellings.table]
        return self.encoder.per_token_tensors() + own

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings() if self.linear_path is None else self.input_layer

    def embed(self, input_ids: Tensor) -> Tensor:
        """The encoder's embeddings, then what each token adds to each logit by the linear path, if there is one."""
        embeddings = self.encoder.input_layer(input_ids, self.encoder.embed)
        if self.linear_path is None:
            return embeddings
        votes = self.linear_path.by_token(input_ids, input_ids != self.config.pad_token_id)
        return torch.cat([embeddings, votes.to(embeddings)], dim=-1)

    def _take_votes(self, embeddings: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Undoes `embed`: the encoder's embeddings, and the linear path's logits (batch, labels)."""
        labels = self.config.num_labels
        return embeddings[..., :-labels], zero_padding(embeddings[..., -labels:], mask).sum(1)

    def classify(self, embeddings: Tensor, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The logits (batch, labels) of what `embed` returned, or of a changed copy."""
        mask, votes = attention_mask.bool(), None
        if self.linear_path is not None:
            embeddings, votes = self._take_votes(embeddings, mask)
        return self._head(self.encoder.encode(embeddings, input_ids, mask).pooled, votes)

    def _head(self, pooled: Tensor, votes: Tensor | None) -> Tensor:
        logits = self.classifier(self.dropout(pooled))
        return logits if votes is None else logits + votes

    def relevance(
        self, input_ids: Tensor, attention_mask: Tensor, logit_weights: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Logits, and each token's share (batch, tokens) of Σ logit_weights(logits) · logits. Gradients must be on."""
        embeddings = self.embed(input_ids).detach().requires_grad_()
        with RelevanceRules(embeddings) as rules:
            logits = self.classify(embeddings, input_ids, attention_mask)
        rules.check(logits)
        (slopes,) = torch.autograd.grad(logits, embeddings, logit_weights(logits.detach()))
        return logits.detach(), (slopes * embeddings.detach()).sum(-1)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        output_attentions: bool | None = None,
        inputs_embeds: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **_: Any,
    ) -> SequenceClassifierOutput:
        if self.training and self.config.max_norm:  # here, so that it holds in any training loop
            self.classifier.weight.data.renorm_(p=2, dim=0, maxnorm=self.config.max_norm)
        votes = None
        if self.linear_path is not None:
            attention_mask = token_mask(input_ids, attention_mask, inputs_embeds, self.config.pad_token_id)
            if inputs_embeds is None:
                padded = cast(Tensor, input_ids).masked_fill(~attention_mask, self.config.pad_token_id)
                inputs_embeds = self.input_layer(padded, self.embed)
            inputs_embeds, votes = self._take_votes(inputs_embeds, attention_mask)
        encoded = self.encoder(input_ids, attention_mask, output_attentions, inputs_embeds, output_hidden_states)
        logits = self._head(encoded.pooler_output, votes)
        loss = None if labels is None else classification_loss(logits, labels, self._problem_type(labels))
        return SequenceClassifierOutput(loss, logits, encoded.hidden_states, encoded.attentions)

    def _problem_type(self, labels: Tensor) -> str:
        """The config's problem type, which the first labels settle if it has none, as in transformers."""
        per_label = labels.ndim == 2 and labels.size(1) > 1
        # Class probabilities have the shape of multi-hot labels, but they add up to one.
        if self.config.problem_type == "single_label_classification" and per_label and (labels.sum(1) > 1.5).any():
            raise ValueError(
                "A row has several labels, but this model picks one. "
                "Load it with problem_type='multi_label_classification'."
            )
        if self.config.problem_type is None:
            several = per_label or labels.is_floating_point()
            kind = "multi_label_classification" if several else "single_label_classification"
            self.config.problem_type = "regression" if self.config.num_labels == 1 else kind
        return self.config.problem_type
