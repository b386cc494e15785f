#!/usr/bin/env bash
# Runs the release's documented programs and problem files against today's code.
#
#   .ci/released.sh FOLDER
set -euo pipefail
mkdir "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "${BASH_SOURCE[0]}")/released"

go test ./...
go build -o "$out/stackpinn" ../../cmd/stackpinn

# run COMMAND PROBLEM FLAG... fails unless the command writes its results.
# It may exit with 3, since so few steps or cells fail its own checks.
run() {
	local folder status=0
	folder=$out/$1-$(basename "$2" .toml)
	"$out/stackpinn" "$@" --out "$folder" >"$folder.log" 2>&1 || status=$?
	if [[ $status != [03] || ! -s $folder/summary.json ]]; then
		cat "$folder.log"
		echo "stackpinn $* failed with status $status"
		return 1
	fi
}

for problem in examples/*.toml; do
	echo "$problem"
	run solve "$problem" --steps 5
	if grep -q '^\[initial' "$problem"; then
		run simulate "$problem" --cells 100
	fi
done
