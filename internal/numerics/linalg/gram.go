package linalg

import "github.com/stackpinn/stackpinn/internal/numerics/kernel"

// Gram accumulates Gram matrices: the symmetric rank-k update.
// It must not be used by several goroutines at once.
type Gram struct {
	Threads int // less than one means one

	team  team
	panel packed
}

// AddColumns adds JᵀJ to the symmetric matrix c. A tall J may come block of rows
// by block of rows, at full speed if a block has 256 rows or more.
func (g *Gram) AddColumns(c, j *Matrix) { g.add(c, plain(j.from(0, 0)), j.rows, j.cols) }

// AddRows adds J·Jᵀ to the symmetric matrix c.
func (g *Gram) AddRows(c, j *Matrix) { g.add(c, transposed(j.padded().from(0, 0)), j.cols, j.rows) }

// add adds AᵀA to c, where A is k×n. It cuts k into nearly equal parts.
func (g *Gram) add(c *Matrix, a kernel.Strided, k, n int) {
	mustMatch(c.rows == n && c.cols == n && !c.sliced)
	if n == 0 {
		return
	}
	g.team.threads = g.Threads
	parts := (k + maxDepth - 1) / maxDepth
	for part := range parts {
		from, to := part*k/parts, (part+1)*k/parts
		g.team.pack(&g.panel, kernel.Strided{Data: a.Data[from*a.Row:], Row: a.Row, Column: a.Column}, to-from, n)
		g.team.addUpper(c.from(0, 0), c.from(0, 0), &g.panel, &g.panel)
	}
}
