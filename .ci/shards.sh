#!/usr/bin/env bash
# Checks that shards run side by side through GNU parallel, and then assembled,
# give the same bits as one machine. Uses the stackpinn on the PATH.
#
#   .ci/shards.sh FOLDER
set -euo pipefail
mkdir "$1"
cd "$1"

check() {
	stackpinn "$@" --out "$1-whole" >"$1-whole.txt"
	parallel --halt now,fail=1 --jobs 3 --quote stackpinn "$@" --out "$1-shards" --shard {}/3 ::: 1 2 3
	if [[ -e $1-shards/summary.json ]]; then
		echo "a shard of $1 assembled the results" >&2
		exit 1
	fi
	stackpinn "$@" --out "$1-shards" --resume >"$1-shards.txt"

	diff "$1-whole.txt" "$1-shards.txt"
	diff --recursive --ignore-matching-lines='"resumed_from_step"' "$1-whole" "$1-shards"

	# The last call would hide idle shards, so it must have found every step taken.
	stackpinn "$@" --out "$1-whole" --resume >/dev/null
	diff "$1-whole/summary.json" "$1-shards/summary.json"
	echo "$1: three shards give the same $(find "$1-whole" -type f | wc -l) files"
}

check repro --scenario road-1 --scenario road-2 --protocol interior --blocks 0,1 --steps 20
check reconstruct --steps 20
