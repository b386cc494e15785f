// Package baseline holds the methods that a reconstruction is compared with, and their scores.
package baseline
