"""Does a vector for 배 tell a boat from a belly or a pear? The sentences are model-written and model-labelled."""

from collections.abc import Iterator

import numpy as np
import torch

from hf_ksent.datasets.sources import load_texts
from hf_ksent.inference.checkpoints import load_checkpoint
from hf_ksent.training.recipe import Vectors
from hf_ksent.training.vectors import vectors_for_tokens
from reproduction.lab import Lab, Row, percent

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


def _separation(vectors: np.ndarray, senses: np.ndarray) -> Row:
    """How often a use's nearest neighbour has its sense. Ties are shared, so equal vectors score as chance does."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, others = (unit @ unit.T).round(5), ~np.eye(len(unit), dtype=bool)
    same = (senses[:, None] == senses) & others
    nearest = (cosines == np.where(others, cosines, -1).max(axis=1, keepdims=True)) & others
    return {
        "Nearest use has the same sense": percent(((nearest & same).sum(axis=1) / nearest.sum(axis=1)).mean()),
        "Cosine, same sense": f"{cosines[same].mean():.2f}",
        "Cosine, other sense": f"{cosines[others & ~same].mean():.2f}",
    }


def senses(lab: Lab) -> Iterator[Row]:
    model, tokenizer = load_checkpoint(lab.bilm(), classifier_only=False)
    texts = [text for group in SENTENCES.values() for text in group]
    labels = np.array([sense for sense, group in SENTENCES.items() for _ in group])
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    positions = [batch.char_to_token(row, text.index(f" {WORD} ") + 1) for row, text in enumerate(texts)]
    tokens = tokenizer.tokens_by_id()

    reviews = tokenizer.token_ids(load_texts(lab.data("nsmc")))
    words, matrix = vectors_for_tokens(reviews, tokens, 100, Vectors(epochs=2, workers=2), seed=0)
    used = [words.index(tokens[index]) for index in batch["input_ids"][range(len(texts)), positions]]
    yield {"Vector": "word2vec", **_separation(matrix[used], labels)}
    with torch.no_grad():
        for depth, layer in enumerate(model.encoder(**batch).hidden_states):
            name = f"biLM, LSTM layer {depth}" if depth else "biLM, token layer"
            yield {"Vector": name, **_separation(layer[range(len(texts)), positions].numpy(), labels)}
