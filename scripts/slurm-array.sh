#!/usr/bin/env bash
# Spreads one repro or reconstruct run over a Slurm job array:
#
#   scripts/slurm-array.sh SHARDS COMMAND...
#   scripts/slurm-array.sh 8 stackpinn repro --seeds 3 --out paper
#
# Each task of the array computes one shard, and a last job assembles them.
# The current folder and --out must be on a file system that all nodes share.
# CPUS is the number of cores for each job. Set the partition, account and time
# limit through sbatch's own SBATCH_* variables. To continue a run that was
# cancelled or ran out of time, submit it again.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
	echo "usage: $0 SHARDS stackpinn repro|reconstruct ARGUMENT..." >&2
	exit 2
fi
shards=$1
shift

# submit FLAGS OPTION... queues the command with those flags added, and prints the job's number.
submit() {
	local flags=$1
	shift
	printf '#!/bin/sh\nexec "$@" %s\n' "$flags" |
		sbatch --parsable --cpus-per-task="${CPUS:-2}" "$@" /dev/stdin "${command[@]}" | cut -d';' -f1
}

command=("$@")
array=$(submit "--shard \$SLURM_ARRAY_TASK_ID/$shards" --job-name=stackpinn-shard --array="1-$shards")
last=$(submit --resume --job-name=stackpinn-assemble --dependency="afterok:$array" --kill-on-invalid-dep=yes)
echo "Job $array computes $shards shards. Job $last assembles them, and prints the results to slurm-$last.out."
