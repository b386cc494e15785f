#!/usr/bin/env bash
# Uses the last commit as a stranger would, from a new folder outside the checkout:
# installs the command from a git URL, and imports the library into another module.
#
#   .ci/install.sh FOLDER
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mkdir "$1"
cd "$1"

module=$(go list -C "$checkout" -m)
version=v0.0.1
go mod download -C "$checkout"
go mod graph -C "$checkout" >/dev/null # downloads the go.mod of each indirect dependency
git clone --quiet --bare "$checkout" origin.git
git -C origin.git tag --force "$version" HEAD

# Git finds the module's address in that clone, and Go finds the dependencies among
# those already downloaded. The made-up version stays out of the real module cache.
export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0=url.file://$PWD/origin.git.insteadOf GIT_CONFIG_VALUE_0=https://$module
GOPROXY=file://$(go env GOMODCACHE)/cache/download
export GOPROXY GOPRIVATE=$module GOSUMDB=off GOMODCACHE=$PWD/modules
export GOFLAGS='-modcacherw -trimpath' CGO_ENABLED=0

echo "go install"
GOBIN=$PWD/installed go install "$module/cmd/stackpinn@$version"
installed/stackpinn --version | diff - <(echo "stackpinn version $version")

echo "go build"
go build -C "$checkout" -buildvcs=false -o "$PWD/built/" ./cmd/stackpinn

for how in installed built; do
	"$how/stackpinn" solve --method network --steps 20 --out "$how/fit" >/dev/null || [ $? = 3 ] # too few to pass
	printf 't,x\n1,2.5\n' | "$how/stackpinn" predict "$how/fit" /dev/stdin | grep -E '^1,2\.5,[0-9]'
done
python3 - <<'PYTHON'
import numpy as np

arrays = np.load("installed/fit/field.npz")
t, x = np.meshgrid(arrays["t"], arrays["x"], indexing="ij")
rows = np.loadtxt("installed/fit/field.csv", delimiter=",", skiprows=1)
np.testing.assert_array_equal(rows, np.stack([t, x, arrays["u"]], axis=-1).reshape(-1, 3))
PYTHON

echo "another module"
cp -R "$checkout/.ci/consumer" consumer
cd consumer
go mod init example.com/consumer
go get "$module@$version"
go run -mod=mod .

# Importing the library must not bring in the command's dependencies.
go list -deps -f '{{with .Module}}{{.Path}}{{end}}' . "$module/pde" |
	sed -E "\#^(example.com/consumer|$module|gonum.org/v1/gonum|golang.org/x/.*)\$#d" | diff /dev/null -

echo "the tutorial"
cp ../installed/stackpinn .
go test -C "$checkout" -count 1 ./docs -installed "$PWD"
