// Package roadtest holds the roads and checks that the tests of a reconstruction share.
package roadtest
