"""Does a vector for 배 tell a boat from a belly or a pear? The sentences are model-written and model-labelled."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from benchmarks.provenance import weights
from torch import Tensor, nn

from hf_ksent.modeling.bilm import BiLM
from hf_ksent.tokenization.ksent_tokenizer import KsentTokenizer
from hf_ksent.torch_runtime.checkpoints import load_checkpoint
from reproduction.experiments import Experiments, percent
from reproduction.papers import BILM
from reproduction.records import Row

# Each sense has the same particles equally often, so that the particle gives nothing away.
SENTENCES = {
    "boat": [
        "폭풍 때문에 배 가 바다에 가라앉았다",
        "항구에서 큰 배 가 천천히 떠난다",
        "해적들이 탄 배 가 섬에 도착했다",
        "빙산에 부딪힌 배 가 침몰하는 장면",
        "우리는 바다에서 배 를 타고 여행했다",
        "선장은 끝까지 배 를 버리지 않았다",
        "어부가 강에 배 를 띄우고 노를 저었다",
        "파도가 거세서 배 는 출항하지 못했다",
        "섬으로 가는 배 는 하루에 한 번 뜬다",
        "전쟁에서 적의 배 도 모두 불탔다",
    ],
    "belly": [
        "너무 웃어서 배 가 아파 죽겠다",
        "아침을 굶었더니 배 가 너무 고프다",
        "밥을 많이 먹어서 배 가 부르다",
        "나이가 드니 자꾸 배 가 나온다",
        "보는 내내 배 를 잡고 웃었다",
        "아픈 아이의 배 를 엄마가 문질러 주었다",
        "주먹으로 배 를 맞고 쓰러졌다",
        "약을 먹어도 배 는 계속 아팠다",
        "임신한 아내의 배 는 점점 불러왔다",
        "머리도 아프고 배 도 아파서 병원에 갔다",
    ],
    "pear": [
        "올해 과수원에 배 가 많이 열렸다",
        "사과보다 배 가 더 달고 맛있다",
        "가을에는 잘 익은 배 가 제철이다",
        "선물로 받은 배 가 아삭하고 시원하다",
        "후식으로 배 를 깎아 먹었다",
        "시장에서 사과와 배 를 한 상자 샀다",
        "고기 양념에 배 를 갈아 넣었다",
        "과일 중에 배 는 즙이 많고 달다",
        "나무에서 딴 배 는 껍질째 먹어도 된다",
        "제사상에 감도 놓고 배 도 놓았다",
    ],
}
WORD = "배"  # set apart from its particle above, so that it is a token of its own
TEXTS = [text for group in SENTENCES.values() for text in group]
SENSES = np.array([sense for sense, group in SENTENCES.items() for _ in group])
PARTICLES = np.array([text.split(f" {WORD} ")[1][0] for text in TEXTS])


def _nearest_shares(vectors: np.ndarray, kinds: np.ndarray) -> str:
    """How often a use's nearest neighbour is of its kind. Ties are shared, so equal vectors score as chance does."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = np.where(np.eye(len(unit)), -2, (unit @ unit.T).round(5))
    nearest = cosines == cosines.max(axis=1, keepdims=True)
    return percent(((nearest & (kinds[:, None] == kinds)).sum(axis=1) / nearest.sum(axis=1)).mean())


def _separation(vectors: np.ndarray) -> Row:
    """The leftward LSTM has just read the particle, which can hide the sense: the last column undoes that."""
    shifts = np.stack([vectors[particle == PARTICLES].mean(axis=0) for particle in PARTICLES]) - vectors.mean(axis=0)
    return {
        "Same sense": _nearest_shares(vectors, SENSES),
        "Same particle": _nearest_shares(vectors, PARTICLES),
        "Same sense, particle removed": _nearest_shares(vectors - shifts, SENSES),
    }


def _uses(tokenizer: KsentTokenizer) -> tuple[Tensor, Tensor, tuple[range, list[int]]]:
    """The sentences' ids and mask, and the index of the word in them."""
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    positions = [batch.char_to_token(row, text.index(f" {WORD} ") + 1) for row, text in enumerate(TEXTS)]
    return batch["input_ids"], batch["attention_mask"].bool(), (range(len(TEXTS)), positions)


@torch.no_grad()
def _layers(model: nn.Module, tokenizer: KsentTokenizer) -> list[np.ndarray]:
    bilm = next(module for module in model.modules() if isinstance(module, BiLM))
    ids, mask, uses = _uses(tokenizer)
    return [layer[uses].numpy() for layer in bilm(bilm.embed(ids), mask)]


def _by_layer(source: str | Path) -> Row:
    _, *lstms = _layers(*load_checkpoint(source, classifier_only=False))  # the token layer has no context
    return {f"LSTM {depth}": _separation(layer) for depth, layer in enumerate(lstms, start=1)}


def senses(experiments: Experiments) -> Iterator[Row]:
    bilm, bundled = experiments.bilm_folder or BILM, "ksent-elmo-bigru"
    layers = {
        "The biLM under Model 2": experiments.remember(
            "senses", experiments.inputs(bilm), ["nsmc"], lambda: _by_layer(experiments.model(bilm))
        ),
        f"The biLM in `{bundled}`": experiments.remember(
            f"senses-{bundled}", weights(bundled), [], lambda: _by_layer(bundled)
        ),
    }
    yield {"Model": "One vector a word, as in word2vec", "Layer": "", **_separation(np.ones((len(TEXTS), 1)))}
    for name, figures in layers.items():
        for layer, separation in figures.items():
            yield {"Model": name, "Layer": layer, **separation}
