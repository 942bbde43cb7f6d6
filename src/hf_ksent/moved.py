"""Modules of the first release that have moved. Importing one by its old path gives the module where it is now."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "datasets": "tables",
    "inference": "runtime",
    "bundled": "core.bundled",
    "datasets.cells": "tables.cells",
    "datasets.columns": "tables.columns",
    "datasets.decoding": "tables.decoding",
    "datasets.delimited": "tables.delimited",
    "datasets.downloads": "corpora.downloads",
    "datasets.examples": "corpora.examples",
    "datasets.labels": "tables.labels",
    "datasets.layout": "tables.layout",
    "datasets.nsmc": "corpora.nsmc",
    "datasets.records": "tables.records",
    "datasets.remote": "corpora.remote",
    "datasets.sources": "corpora.sources",
    "datasets.tables": "tables.reading",
    "datasets.workbooks": "tables.workbooks",
    "datasets.writing": "tables.writing",
    "errors": "core.errors",
    "evaluation.perturbations": "korean.typos",
    "files": "core.files",
    "inference.backend": "runtime.backend",
    "inference.checkpoints": "runtime.locating",
    "inference.classifier": "runtime.classifier",
    "inference.exporting": "export.exporting",
    "inference.onnx_backend": "runtime.onnx_backend",
    "inference.quantization": "export.quantization",
    "inference.sessions": "runtime.sessions",
    "inference.standalone": "export.standalone",
    "inference.tabulated": "export.tabulated",
    "inference.tokens": "runtime.tokens",
    "inference.torch_backend": "torch_runtime.backend",
    "reporting.analysis": "reporting.findings",
    "reporting.answers": "batch.answers",
    "reporting.dates": "tables.dates",
    "reporting.labelling": "batch.labelling",
    "reporting.phrases": "analysis.phrases",
    "reporting.stems": "korean.stems",
    "reporting.tallies": "analysis.tallies",
    "training.caching": "core.caching",
    "training.thesaurus": "vectors.thesaurus",
    "training.vector_files": "vectors.files",
    "training.vectors": "vectors.training",
}


class MovedModules:
    """A finder and loader for `sys.meta_path`."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, path = name.partition(".")
        return ModuleSpec(name, self) if package == "hf_ksent" and path in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"hf_ksent.{MOVED[module.__name__.partition('.')[2]]}")
