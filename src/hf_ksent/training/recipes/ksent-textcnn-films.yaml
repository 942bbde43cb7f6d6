# The first stage of ksent-reviews: a TextCNN of films, distilled from the bundled ksent-elmo-bigru.
architecture: textcnn
model:
  variant: non-static
  embedding_size: 128
  kernel_sizes: [5]  # on ONNX each place of each width costs a table lookup
  filters: 192
  mean_pooling: true
  hidden_sizes: [128]
  dropout: 0.05
tokenizer: {kind: bpe, vocab_size: 12000}
vectors: {method: teacher}
data: {raw: true, other_domains: 4, validation: 0.04}
distill: {teacher: ksent-elmo-bigru, weight: 1, temperature: 2, spliced: 0.47}
augment: {spaces: 0.08, typos: 0.1, joined: 0.02}
training:
  optimizer: muon
  learning_rate: 5e-3
  weight_decay: 0.02
  warmup: 0.03
  batch_size: 256
  epochs: 3
  checks_per_epoch: 2
  select_by: loss
  patience: 6
  precision: auto
  calibration: temperature-and-bias
  storage: fp16
