# Zhang, Zhao and LeCun (2015), the small network, on jamo. For English, pass tokenizer.kind=english-alphabet;
# to tell capitals apart, tokenizer.lowercase=false; for their augmentation, augment.thesaurus=FILE.
architecture: charcnn
model: {input_length: 1014, filters: 256, hidden_sizes: [1024, 1024], init_std: 0.05, dropout: 0.5}
tokenizer: {kind: korean-alphabet, max_length: 1014}
training:
  optimizer: sgd
  learning_rate: 0.01
  schedule: halving
  clip_norm: 0
  batch_size: 128
  group_by_length: false  # every input has the same length
  epochs: 30
  patience: 5
  precision: auto
