// Package network trains the residual block that corrects each window's first guess.
package network
