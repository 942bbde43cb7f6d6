"""The table of architectures, and their registration with the Auto classes and `pipeline`."""

from typing import NamedTuple

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForPreTraining,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)
from transformers.pipelines import PIPELINE_REGISTRY

from hf_ksent.explaining.explanation_pipeline import TextExplanationPipeline
from hf_ksent.modeling.base import KsentConfig, KsentForSequenceClassification, KsentModel
from hf_ksent.modeling.bilm import BiLMConfig, BiLMForPreTraining, BiLMModel
from hf_ksent.modeling.bilstm import BiLSTMConfig, BiLSTMForSequenceClassification, BiLSTMModel
from hf_ksent.modeling.charcnn import CharCNNConfig, CharCNNForSequenceClassification, CharCNNModel
from hf_ksent.modeling.elmo_bigru import ElmoBiGRUConfig, ElmoBiGRUForSequenceClassification, ElmoBiGRUModel
from hf_ksent.modeling.textcnn import TextCNNConfig, TextCNNForSequenceClassification, TextCNNModel
from hf_ksent.opinion_pipeline import OpinionPipeline
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer


class Architecture(NamedTuple):
    config: type[KsentConfig]
    model: type[KsentModel]
    classifier: type[KsentForSequenceClassification]


ARCHITECTURES = {
    "textcnn": Architecture(TextCNNConfig, TextCNNModel, TextCNNForSequenceClassification),
    "charcnn": Architecture(CharCNNConfig, CharCNNModel, CharCNNForSequenceClassification),
    "bilstm": Architecture(BiLSTMConfig, BiLSTMModel, BiLSTMForSequenceClassification),
    "elmo-bigru": Architecture(ElmoBiGRUConfig, ElmoBiGRUModel, ElmoBiGRUForSequenceClassification),
}


def _register(config: type[KsentConfig], model: type, auto_head: type[AutoModel], head: type) -> None:
    AutoConfig.register(config.model_type, config, exist_ok=True)
    AutoModel.register(config, model, exist_ok=True)
    auto_head.register(config, head, exist_ok=True)
    AutoTokenizer.register(config, KsentTokenizer, exist_ok=True)


for _architecture in ARCHITECTURES.values():
    _register(_architecture.config, _architecture.model, AutoModelForSequenceClassification, _architecture.classifier)
_register(BiLMConfig, BiLMModel, AutoModelForPreTraining, BiLMForPreTraining)
for _task, _pipeline in [("text-explanation", TextExplanationPipeline), ("opinion-analysis", OpinionPipeline)]:
    PIPELINE_REGISTRY.register_pipeline(_task, _pipeline, pt_model=AutoModelForSequenceClassification, type="text")
