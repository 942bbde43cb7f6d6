# What `ksent train --init MODEL` uses: for a few hundred to a few hundred thousand rows.
data: {validation: 0.1}
training:
  learning_rate: 1.5e-3
  pretrained_rate_scale: 0.5
  weight_decay: 0.01
  warmup: 0.06
  batch_size: 32
  epochs: 2  # more overfits a few thousand rows
  min_steps: 400  # a small file needs more passes
  balance: 0.7
  checks_per_epoch: 2
  select_by: macro_f1
  patience: 5
  precision: auto
