"""The one tokenizer class. What it does with a text is in its tokenizer.json; `vocabularies` trains those."""

import unicodedata
from functools import cache
from typing import Any

from transformers import BatchEncoding, TokenizersBackend

PAD, UNKNOWN, END = SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[END]")

Span = tuple[int, int]

# Kiwi is slow, and training reads each text three times: for the vocabulary, the vectors and the rows.
REMEMBERED_TEXTS, REMEMBERED_LENGTH = 100_000, 200
_analysed: dict[str, list[tuple[str, Span]] | None] = {}


@cache
def _kiwi() -> Any:
    try:
        from kiwipiepy import Kiwi
    except ImportError as error:
        raise ValueError("This tokenizer reads morphemes, which needs Kiwi. Run: pip install kiwipiepy") from error
    return Kiwi()


def _continues_character(character: str) -> bool:
    """Whether NFC may merge this into the character before it: a vowel or final jamo, or a combining mark."""
    return "\u1160" <= character <= "\u11ff" or unicodedata.combining(character) > 0


def _character_starts(text: str) -> list[int]:
    """For each character of NFC(text), where it starts in `text`; then the text's length."""
    if unicodedata.is_normalized("NFC", text):
        return list(range(len(text) + 1))
    cuts = [index for index, character in enumerate(text) if index == 0 or not _continues_character(character)]
    starts = []
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        composed = len(unicodedata.normalize("NFC", text[start:end]))
        starts += [start] + [max(start, end - rest) for rest in range(composed - 1, 0, -1)]
    return [*starts, len(text)]


def split_morphemes(texts: list[str]) -> list[list[tuple[str, Span]]]:
    """Kiwi's morphemes and their spans, which may overlap (봤 is 보 + 었)."""
    known = {text: _analysed.get(text) for text in texts}
    new = [text for text, morphemes in known.items() if morphemes is None]
    for text, found in zip(new, _kiwi().tokenize([unicodedata.normalize("NFC", text) for text in new]), strict=True):
        starts = _character_starts(text)
        last = len(starts) - 1
        known[text] = [(m.form, (starts[min(m.start, last)], starts[min(m.end, last)])) for m in found]
        if len(_analysed) < REMEMBERED_TEXTS and len(text) <= REMEMBERED_LENGTH:
            _analysed[text] = known[text]
    return [list(known[text] or ()) for text in texts]


def _whole_characters(text: str, spans: list[Span]) -> list[Span]:
    """Under an NFC normalizer a span of decomposed text stops at its last syllable's first jamo. Extend it."""
    if unicodedata.is_normalized("NFC", text):
        return spans
    extended = []
    for (start, end), (next_start, _) in zip(spans, [*spans[1:], (0, 0)], strict=True):
        while start < end < len(text) and end != next_start and _continues_character(text[end]):
            end += 1
        extended.append((start, end))
    return extended


class KsentTokenizer(TokenizersBackend):
    """Ends each text with [END], so none is empty, and cuts it at `model_max_length` unless told otherwise.

    It defines no `__init__`: with one, transformers would rebuild it as a bare BPE on loading.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    _auto_class = "AutoTokenizer"  # saving copies this file, for use where hf_ksent is not installed

    @property
    def kind(self) -> str:
        return self.init_kwargs.get("kind", "bpe")

    def __call__(self, *args: Any, truncation: Any = None, **kwargs: Any) -> BatchEncoding:
        return super().__call__(*args, truncation=True if truncation is None else truncation, **kwargs)

    def _encode_plus(self, text: Any, text_pair: Any = None, **kwargs: Any) -> BatchEncoding:
        if kwargs.get("is_split_into_words"):
            return super()._encode_plus(text, text_pair, **kwargs)
        inputs = [text] if text_pair is None else [text, text_pair]
        sides = [[side] if isinstance(side, str) else list(side) for side in inputs]  # [side of a pair][row]
        morphemes = None
        if self.kind == "morpheme" and sides[0]:  # a Python pre-tokenizer cannot be saved, so split first
            morphemes = [split_morphemes(texts) for texts in sides]
            forms = [[[form for form, _ in row] for row in rows] for rows in morphemes]
            inputs = [rows[0] if isinstance(text, str) else rows for rows in forms]
            kwargs = {**kwargs, "is_split_into_words": True}
        encoded = super()._encode_plus(*inputs, **kwargs)

        if "offset_mapping" in encoded:
            offsets, overflowed = encoded["offset_mapping"], len(encoded.encodings) > len(sides[0])
            spans = []
            for row, encoding in enumerate(encoded.encodings):
                source = int(encoded["overflow_to_sample_mapping"][row]) if overflowed else row
                if morphemes is None:
                    whole = [_whole_characters(texts[source], encoding.offsets) for texts in sides]
                    spans.append([whole[side or 0][index] for index, side in enumerate(encoding.sequence_ids)])
                else:
                    places = zip(encoding.sequence_ids, encoding.word_ids, strict=True)
                    spans.append([(0, 0) if at is None else morphemes[side][source][at][1] for side, at in places])
            if isinstance(offsets, list):
                encoded["offset_mapping"] = spans[0] if offsets and isinstance(offsets[0], tuple) else spans
            else:
                encoded.update(BatchEncoding({"offset_mapping": spans}, tensor_type=kwargs["return_tensors"]))
        return encoded

    def token_ids(self, texts: list[str]) -> list[list[int]]:
        """The `input_ids` of each text, unpadded, several times faster than a call."""
        if self.kind == "morpheme":
            return self(texts)["input_ids"] if texts else []
        backend = self.backend_tokenizer
        backend.encode_special_tokens = self.split_special_tokens  # pickling forgets it
        backend.no_padding()
        backend.enable_truncation(self.model_max_length)
        return [encoding.ids for encoding in backend.encode_batch_fast(texts)]

    def tokens_by_id(self) -> list[str]:
        return self.convert_ids_to_tokens(list(range(len(self))))
