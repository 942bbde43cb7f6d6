"""`ksent vectors`: train word vectors, and look into them."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hf_ksent.cli.options import Data, Delimiter, Encoding, HeaderRow, Json, Sheet, TextColumn
from hf_ksent.cli.printing import note, print_json, printable
from hf_ksent.core.errors import KsentError, require

app = typer.Typer(help="Train word vectors, and find a word's nearest neighbours.", no_args_is_help=True)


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
        int | None, typer.Option(min=1, help="Leave out rarer words. 5 from 10,000 texts up, else 1.")
    ] = None,
    window: Annotated[int, typer.Option(min=1, max=1000, help="Words of context on each side.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 5,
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

    from hf_ksent.core.files import staged
    from hf_ksent.corpora.sources import load_texts
    from hf_ksent.tables.labels import LabelOptions
    from hf_ksent.training.recipe import Vectors
    from hf_ksent.vectors.files import write_vectors
    from hf_ksent.vectors.training import vectors_for_texts

    reading = LabelOptions(text_column, sheet=sheet, delimiter=delimiter, encoding=encoding, header_row=header_row)
    texts = load_texts(data, reading)
    options = Vectors(method=method, window=window, epochs=epochs, workers=workers)
    with staged(output) as draft:  # an unwritable folder is refused before training
        note(f"Training {method} vectors on {len(texts):,} texts.")
        vectors = vectors_for_texts(texts, tokenizer, vocab_size, size, options, seed, min_count)
        write_vectors(draft, vectors)
    note(f"Wrote {len(vectors.words):,} vectors of {size} numbers to {output}.")


@app.command()
def nearest(
    file: Annotated[Path, typer.Argument(help="A word2vec, GloVe or .vec file.")],
    word: Annotated[str, typer.Argument(help="The word to look up.")],
    top: Annotated[int, typer.Option(min=1, help="How many words to print.")] = 10,
    as_json: Json = False,
) -> None:
    """Print the words whose vectors are nearest to a word's, with their cosine similarity."""
    from hf_ksent.vectors.files import read_vectors

    neighbours = read_vectors(file).nearest(word, top)
    if as_json:
        print_json([{"word": other, "similarity": similarity} for other, similarity in neighbours])
    else:
        for other, similarity in neighbours:
            print(f"{similarity:.3f}\t{printable(other)}")
