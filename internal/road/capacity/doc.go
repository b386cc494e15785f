// Package capacity fits a road's fundamental diagram, and the capacity of its sections.
package capacity
