import numpy as np
import pytest
import torch
from scipy.special import softmax
from support import TEXTS, save, tiny_model
from transformers import BertConfig, BertForSequenceClassification

import hf_ksent
from hf_ksent import KsentError
from hf_ksent.corpora.examples import Examples
from hf_ksent.corpora.written_reviews import polar_reviews
from hf_ksent.training.augmentation import alter_texts, splice_texts
from hf_ksent.training.corpus import Corpus, load_corpus
from hf_ksent.training.distillation import Teacher, distill
from hf_ksent.training.recipe import Distill, Recipe, Source

LABELS = ["negative", "positive"]


def test_any_transformers_classifier_teaches_in_the_students_label_order(tmp_path):
    _, tokenizer = tiny_model("textcnn")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    bert = BertForSequenceClassification(BertConfig(vocab_size=90, id2label={0: "POSITIVE", 1: "NEGATIVE"}, **sizes))
    bert.classifier.bias.data = torch.tensor([3.0, -3.0])
    teacher = Teacher(str(save(tmp_path, bert, tokenizer)), LABELS)
    assert teacher.logits([*TEXTS[:3], "좋다 " * 2000]) == pytest.approx(np.array([[-3, 3]] * 4), abs=0.1)
    tokens, matrix = teacher.token_vectors()
    assert tokens == tokenizer.tokens_by_id()
    assert np.array_equal(matrix, bert.get_input_embeddings().weight.detach()[: len(tokens)])


def test_an_elmo_teachers_token_vectors_are_its_language_models_first_layer(tmp_path):
    model, tokenizer = tiny_model("elmo-bigru")
    bilm, ids = model.encoder.elmo.bilm, torch.tensor([[40, 7, 63]])
    first_layer = bilm(bilm.embed(ids), ids > 0)[0][0, :, :8].detach()
    matrix = Teacher(str(save(tmp_path, model, tokenizer)), LABELS).token_vectors().matrix
    assert matrix[ids[0]] == pytest.approx(first_layer.numpy(), abs=1e-6)


def test_a_spliced_text_is_a_start_and_an_end_and_the_rare_class_gives_half_of_them():
    texts, targets = ["가 나"] * 99 + ["다 라"], np.eye(2)[[0] * 99 + [1]]
    spliced = splice_texts(texts, targets, 1000, seed=0)
    assert set(spliced) == {f"{a} {b}" for a in ("가", "가 나", "다", "다 라") for b in ("나", "가 나", "라", "다 라")}
    assert np.mean([text[0] == "다" for text in spliced]) == pytest.approx(0.5, abs=0.05)
    assert splice_texts(texts, targets, 1000, seed=0) == spliced


def test_an_altered_text_is_a_row_in_its_order_less_some_words_and_with_a_few_of_another():
    rows = [[f"{row}{place}" for place in range(10)] for row in "가나"]
    texts = [" ".join(words) for words in rows]
    altered = alter_texts(texts, 2000, seed=0)
    words = [text.split() for text in altered]
    assert {word for text in words for word in text} == {*rows[0], *rows[1]}
    assert np.mean([len(text) for text in words]) == pytest.approx(8.8, abs=0.1)
    from_the_other_row = [min(sum(word[0] == row for word in text) for row in "가나") for text in words]
    assert np.mean(from_the_other_row) == pytest.approx(8.8 * 0.08 / 2, abs=0.05)
    assert np.mean([text == sorted(text) for text in words]) > 0.92**10
    assert alter_texts(texts, 2000, seed=0) == altered


def test_an_altered_text_keeps_a_word():
    assert set(alter_texts(["좋다"], 100, seed=0)) == {"좋다"}


def test_a_source_may_be_named_altered_unless_the_run_makes_such_texts():
    recipe = {"init": "any", "sources": {"altered": {"data": "reviews.csv"}}}
    assert list(Recipe(**recipe, distill={"teacher": "any"}).sources) == ["altered"]
    with pytest.raises(ValueError, match="cannot be named 'altered'"):
        Recipe(**recipe, distill={"teacher": "any", "altered": 1})


def two_reviews():
    rows = Examples(["정말 최고예요", "너무 지루하다"], np.array([0, 1]), LABELS)  # against the teacher's answers
    return Corpus(rows.texts, np.eye(2), rows, rows, rows.texts, {"train": 2}, {"train": Source(data="reviews.csv")})


def test_labelled_rows_blend_with_the_softened_teacher_and_new_ones_follow_it_alone(trained_folder):
    corpus = two_reviews()
    distill(corpus, Distill(teacher=str(trained_folder), weight=0.75, temperature=2, spliced=3, altered=2))
    softened = softmax(hf_ksent.load(trained_folder).logits(corpus.texts) / 2, axis=1)
    assert corpus.counts == {"train": 2, "spliced": 6, "altered": 4}
    assert corpus.targets[:2] == pytest.approx(0.75 * softened[:2] + 0.25 * np.eye(2), abs=0.01)
    assert corpus.targets[2:] == pytest.approx(softened[2:], abs=0.01)


@pytest.mark.parametrize(("temperature", "chance"), [(None, 1), (1, 0.982), (2, 0.881)])
def test_written_reviews_are_softened_like_the_teachers_scores(reviews_file, trained_folder, temperature, chance):
    teaching = temperature and Distill(teacher=str(trained_folder), temperature=temperature)
    corpus = load_corpus(Recipe(init="any", data={"other_domains": 1}, distill=teaching), str(reviews_file))
    if teaching:
        distill(corpus, teaching)
    written = polar_reviews()
    labels, first = dict(zip(written.texts, written.targets, strict=True)), corpus.counts["train"]
    own_label = [row[labels[text]] for text, row in zip(corpus.texts[first:], corpus.targets[first:], strict=True)]
    assert own_label == pytest.approx([chance] * corpus.counts["other_domains"], abs=1e-3)
    assert len(own_label) > 5000


def test_a_teacher_that_knows_neutral_teaches_negative_against_positive(tmp_path):
    _, tokenizer = tiny_model("textcnn")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    names = dict(enumerate(["positive", "neutral", "negative"]))
    bert = BertForSequenceClassification(BertConfig(vocab_size=90, id2label=names, **sizes))
    bert.classifier.bias.data = torch.tensor([3.0, 9.0, -3.0])
    teacher = Teacher(str(save(tmp_path, bert, tokenizer)), LABELS)
    assert teacher.logits(TEXTS[:1] * 2) == pytest.approx(np.array([[-3, 3]] * 2), abs=0.1)


def test_other_labels_are_refused_naming_both_sets(trained_folder):
    with pytest.raises(KsentError, match=r"\['negative', 'positive'\].*\['hate', 'none'\]"):
        Teacher(str(trained_folder), ["hate", "none"])


def test_scores_are_cached_and_rebuilt_when_stale_or_damaged(tmp_path, monkeypatch, trained_folder):
    monkeypatch.setenv("KSENT_CACHE", str(tmp_path / "cache"))
    calls, score = [], Teacher._score
    monkeypatch.setattr(Teacher, "_score", lambda self, texts: calls.append(1) or score(self, texts))
    teacher = Teacher(str(trained_folder), LABELS)
    expected = teacher.logits(TEXTS)
    assert np.array_equal(Teacher(str(trained_folder), LABELS).logits(TEXTS), expected)
    assert len(calls) == 1

    [file] = (tmp_path / "cache" / "teachers").iterdir()
    whole = file.read_bytes()
    for count, damaged in enumerate([b"", whole[:500], whole[:500] + b"\xff" * 8 + whole[508:]], start=2):
        file.write_bytes(damaged)
        assert np.array_equal(teacher.logits(TEXTS), expected)
        assert len(calls) == count

    other = Teacher(str(save(tmp_path / "other", *tiny_model("textcnn"))), LABELS)
    assert not np.allclose(other.logits(TEXTS), expected)


def test_unlabelled_text_loses_the_validation_and_test_reviews(tmp_path):
    rows = "".join(f"{row}\t{row}번째 글\t{row % 2}\n" for row in range(2, 22))
    (tmp_path / "ratings_train.txt").write_text(f"id\tdocument\tlabel\n{rows}", encoding="utf-8")
    (tmp_path / "ratings_test.txt").write_text('id\tdocument\tlabel\n1\t이건 "명작" 이다\t1\n', encoding="utf-8")
    validation = load_corpus(Recipe(init="any"), str(tmp_path)).validation.texts[0]
    source = tmp_path / "texts.csv"
    source.write_text(f"text\n이건 명작  이다\n {validation}\n어디에도 없는 글\n", encoding="utf-8")
    corpus = load_corpus(Recipe(init="any", distill={"teacher": "any", "text": str(source)}), str(tmp_path))
    assert corpus.texts[corpus.counts["train"] :] == ["어디에도 없는 글"]


def test_an_ensemble_teaches_the_mean_of_its_logits_and_a_source_may_have_its_own(tmp_path, trained_folder):
    members = [str(trained_folder), str(save(tmp_path, *tiny_model("bilstm")))]
    logits = [Teacher(name, LABELS).logits(two_reviews().texts) for name in members]
    shared, own = two_reviews(), two_reviews()
    distill(shared, Distill(teacher=members, weight=1))
    own.sources["train"].teacher = members[1:]
    distill(own, Distill(teacher=members, weight=1))
    assert shared.targets == pytest.approx(softmax((logits[0] + logits[1]) / 2, axis=1))
    assert own.targets == pytest.approx(softmax(logits[1], axis=1))


def test_a_mistyped_teacher_gets_a_suggestion():
    with pytest.raises(KsentError, match=r"no such folder.*ksent-reviews"):
        Teacher("ksent-reveiws", ["negative", "positive"])
