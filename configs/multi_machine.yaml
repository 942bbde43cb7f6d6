# Several machines. Run the same command on each, with its own --machine_rank and the first machine's address:
#   accelerate launch --config_file configs/multi_machine.yaml --machine_rank 0 --main_process_ip HOST scripts/train.py ...
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU  # without GPUs too: the script then picks gloo
num_machines: 2
num_processes: 2  # over all machines
machine_rank: 0
main_process_ip: 127.0.0.1
main_process_port: 29500
rdzv_backend: static
same_network: true
use_cpu: false
