// Stackpinn reconstructs solutions of scalar conservation laws, and traffic on
// real roads, from sparse readings. Run "stackpinn --help" for its commands.
package main

import (
	"os"

	"github.com/stackpinn/stackpinn/internal/cli"
)

func main() { os.Exit(cli.Main()) }
