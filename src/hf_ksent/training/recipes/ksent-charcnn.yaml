# The bundled ksent-charcnn. It reads syllables, and never sees a space.
extends: ksent-student
architecture: charcnn
model:
  embedding_size: 128
  input_length: null
  filters: 384
  kernel_sizes: [3, 3, 3]
  pool_sizes: [2, 1, 1]
  hidden_sizes: [128]
  init_std: null
  dropout: 0.05
tokenizer: {kind: syllable, vocab_size: 2500, max_length: 2048}
augment: {spaces: 0}
training: {learning_rate: 4e-3}
