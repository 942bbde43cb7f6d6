# What `ksent train --init MODEL` uses: for a hundred to a few hundred thousand rows.
model: {embedding_dropout: 0.3}
data: {validation: 0.1}
training:
  learning_rate: 3e-3
  pretrained_rate_scale: 0.25
  embedding_rate_scale: 3.5  # the vectors hold little but sentiment, and each is met only a few times
  weight_decay: 0.01
  warmup: 0.06
  batch_size: 32
  epochs: 2  # more overfits a few thousand rows
  min_steps: 60  # a small file needs more passes
  balance: 0.7
  checks_per_epoch: 2
  select_by: last  # a few dozen validation rows cannot tell checkpoints apart
  patience: 5
  average_with_init: auto  # a few rows would otherwise undo what the model knew of sentiment
  linear_path: true
  precision: auto
