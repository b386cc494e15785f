// Package survey makes a road's readings ready for estimation, and notes their gaps.
package survey
