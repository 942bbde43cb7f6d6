# One machine, several GPUs: accelerate launch --config_file configs/multi_gpu.yaml scripts/train.py ...
# Mixed precision is the recipe's training.precision.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2  # the number of GPUs
gpu_ids: all
use_cpu: false
