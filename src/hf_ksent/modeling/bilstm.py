"""A BiLSTM, with or without attention (Bae and Lee). The cell is `nn.LSTM`, without the paper's peephole terms."""

from huggingface_hub.dataclasses import strict
from torch import Tensor, nn

from .base import Encoded, KsentConfig, KsentForSequenceClassification, KsentModel
from .layers import AttentionPooling, BiRNN, Embedding, last_states


@strict
class BiLSTMConfig(KsentConfig):
    """Without `attention`, the last state of each direction is classified."""

    model_type = "ksent-bilstm"

    embedding_size: int = 100
    embedding_dropout: float | int = 0.0
    freeze_embeddings: bool = False
    hidden_size: int = 128
    attention: bool = True

    def describe(self) -> str:
        return "a BiLSTM (Bae and Lee)" + (" with attention" if self.attention else "")


class BiLSTMModel(KsentModel):
    config: BiLSTMConfig

    def __init__(self, config: BiLSTMConfig) -> None:
        super().__init__(config)
        self.output_size = 2 * config.hidden_size
        self.has_attention = config.attention
        self.embeddings = Embedding(config.vocab_size, config.embedding_size)
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)
        self.lstm = BiRNN(nn.LSTM, config.embedding_size, config.hidden_size)
        self.attention = AttentionPooling(self.output_size) if config.attention else None
        self.post_init()

    def frozen_modules(self) -> list[nn.Module]:
        return [self.embeddings] if self.config.freeze_embeddings else []

    def encode(self, embeddings: Tensor, input_ids: Tensor, mask: Tensor) -> Encoded:
        states = self.lstm(self.embedding_dropout(embeddings), mask)  # (batch, tokens, 2 * hidden)
        if self.attention is None:
            return Encoded(states, last_states(states, mask))
        return Encoded(states, *self.attention(states, mask))


class BiLSTMForSequenceClassification(KsentForSequenceClassification):
    config: BiLSTMConfig
    encoder_class = BiLSTMModel
