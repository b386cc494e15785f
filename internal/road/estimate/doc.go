// Package estimate is a reconstructed road as it is stored, and its evaluation. It fits
// nothing. docs/road-model-format.md describes both.
package estimate
