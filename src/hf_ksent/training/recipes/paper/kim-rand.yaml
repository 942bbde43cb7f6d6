# Kim (2014), CNN-rand: embeddings start at random.
architecture: textcnn
model: {variant: rand, embedding_size: 300, kernel_sizes: [3, 4, 5], filters: 100, dropout: 0.5, max_norm: 3}
tokenizer: {kind: word, vocab_size: 30000, max_length: 100}
training:
  optimizer: adadelta
  learning_rate: 1.0
  schedule: constant
  clip_norm: 0
  batch_size: 50
  epochs: 25
  patience: 5
  precision: auto
