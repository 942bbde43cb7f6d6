"""`ksent vectors`: train word vectors, and look into them."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hf_ksent.cli.options import Data, Delimiter, Encoding, HeaderRow, Json, Sheet, TextColumn
from hf_ksent.cli.printing import print_json, printable
from hf_ksent.core.errors import KsentError, require

app = typer.Typer(help="Train word vectors, and find neighbours, similarities and analogies.", no_args_is_help=True)

VectorFile = Annotated[Path, typer.Argument(help="A word2vec, GloVe or .vec file, or a fastText .bin model.")]
Top = Annotated[int, typer.Option(min=1, help="How many words to print.")]


@app.command()
def train(
    data: Data,
    output: Annotated[Path, typer.Option(help="The file to write: word2vec text, or binary if it ends in .bin.")],
    method: Annotated[Literal["skip-gram", "cbow", "fasttext"], typer.Option(help="How to train.")] = "skip-gram",
    size: Annotated[int, typer.Option(min=1, max=4096, help="Numbers in a vector.")] = 100,
    tokenizer: Annotated[
        Literal["word", "prefix", "syllable", "jamo", "bpe", "morpheme"], typer.Option(help="What counts as a word.")
    ] = "word",
    vocab_size: Annotated[
        int | None, typer.Option(min=4, help="The most tokens to keep. 8,000 for bpe, else a million.")
    ] = None,
    min_count: Annotated[
        int | None, typer.Option(min=1, help="Leave out rarer words. From 1 for a tiny corpus to 5 for a large one.")
    ] = None,
    window: Annotated[int, typer.Option(min=1, max=1000, help="Words of context on each side.")] = 5,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Passes over the text. More for a small corpus, down to 5.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Threads. More than one is not reproducible.")] = 1,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The random seed.")] = 0,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    header_row: HeaderRow = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an existing file.")] = False,
) -> None:
    """Train vectors on the texts of a file or a data set. Labels are not needed."""
    if output.is_dir() or output.resolve() == Path(data).resolve():
        raise KsentError(f"The output {output} is a folder or the data itself. Name a new file, such as words.vec.")
    if output.exists() and not overwrite:
        raise KsentError(f"{output} exists. Pass --overwrite, or name another file.")
    require("gensim", "vectors")

    from hf_ksent.corpora.sources import load_texts
    from hf_ksent.tables.labels import LabelOptions
    from hf_ksent.vectors.training import token_sentences, train_vector_file

    reading = LabelOptions(text_column, sheet=sheet, delimiter=delimiter, encoding=encoding, header_row=header_row)
    sentences = token_sentences(load_texts(data, reading), tokenizer, vocab_size)
    train_vector_file(
        output, sentences, size, method, min_count=min_count, epochs=epochs, window=window, workers=workers, seed=seed
    )


def _print_words(words: list[tuple[str, float]], as_json: bool) -> None:
    if as_json:
        print_json([{"word": word, "similarity": cosine} for word, cosine in words])
    else:
        for word, cosine in words:
            print(f"{cosine:.3f}\t{printable(word)}")


@app.command()
def nearest(
    file: VectorFile,
    word: Annotated[str, typer.Argument(help="The word to look up.")],
    top: Top = 10,
    as_json: Json = False,
) -> None:
    """Print the words whose vectors are nearest to a word's, with their cosine similarity."""
    from hf_ksent.vectors import queries

    _print_words(queries.nearest(file, word, top), as_json)


@app.command()
def similarity(
    file: VectorFile,
    a: Annotated[str, typer.Argument(help="A word.")],
    b: Annotated[str, typer.Argument(help="The word to compare it with.")],
    as_json: Json = False,
) -> None:
    """Print the cosine similarity of two words, from -1 to 1."""
    from hf_ksent.vectors import queries

    cosine = queries.similarity(file, a, b)
    if as_json:
        print_json({"words": [a, b], "similarity": cosine})
    else:
        print(f"{cosine:.3f}")


@app.command()
def analogy(
    file: VectorFile,
    a: Annotated[str, typer.Argument(help="The first word of the known pair, such as 남자.")],
    b: Annotated[str, typer.Argument(help="Its second word, such as 왕.")],
    c: Annotated[str, typer.Argument(help="The first word of the pair to complete, such as 여자.")],
    top: Top = 10,
    as_json: Json = False,
) -> None:
    """A is to B as C is to what? Print the words nearest to B - A + C, with their cosine similarity."""
    from hf_ksent.vectors import queries

    _print_words(queries.analogy(file, a, b, c, top), as_json)
