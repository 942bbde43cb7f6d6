# Park, Kim, Hwang and Lee (2018), Model 2, on a frozen biLM. The biLM brings its own tokenizer.
# bilm=paper/bilm pretrains one of the paper's size, which needs GPUs.
extends: paper/elmo-model1
bilm: ksent-bilm
model: {variant: model2, bilm: {}, freeze_bilm: true}
training: {batch_size: 100}
