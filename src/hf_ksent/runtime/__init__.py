"""Finding a model, tokenizing, batching and running its ONNX graph, without torch."""
