#!/bin/sh
#SBATCH --array=0-15
#SBATCH --cpus-per-task=4
#SBATCH --time=8:00:00
# Submit with: sbatch examples/slurm.sh STUDY.toml DIR
# Each task fills a folder of its own in DIR. Submit again to resume the tasks that ran out of time.
exec sparse-perceptron run "$1" --out "$2/$SLURM_ARRAY_TASK_ID" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --jobs "$SLURM_CPUS_PER_TASK"
