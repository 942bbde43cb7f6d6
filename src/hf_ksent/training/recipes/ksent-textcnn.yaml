# The bundled ksent-textcnn, distilled from the bundled ksent-elmo-bigru.
architecture: textcnn
model:
  variant: non-static
  embedding_size: 128
  kernel_sizes: [3]  # on ONNX each place of each width costs a table lookup
  filters: 256
  mean_pooling: true
  dropout: 0.1
tokenizer: {kind: bpe, vocab_size: 12000}
vectors: {method: skip-gram, epochs: 3, workers: 2}
data: {raw: true, raw_per_rating: 50000, other_domains: 4, validation: 0.04}
distill: {teacher: ksent-elmo-bigru, weight: 0.8}
augment: {spaces: 0.08, typos: 0.1, joined: 0.03}
training:
  learning_rate: 3e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 2
  checks_per_epoch: 2
  select_by: loss
  patience: 6
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
