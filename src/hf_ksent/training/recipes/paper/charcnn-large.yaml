# Zhang, Zhao and LeCun (2015), the large network.
extends: paper/charcnn-small
model: {filters: 1024, hidden_sizes: [2048, 2048], init_std: 0.02}
