// Package cost recognises small inputs on which linked code would run for very
// long or fill the memory. That code cannot be stopped, so it must not get them.
package cost
