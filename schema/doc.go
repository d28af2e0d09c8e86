// Package schema says what a cluster knows about kinds: their fields, the
// templates that define them, and what is wrong with an object.
//
// Invariants:
//   - It knows no file and no position. A place is a [Path] into a decoded object.
//   - It links none of the API server. The code that gives verdicts is behind
//     [System], so that packages which only pass kinds around stay quick to build.
//   - Objects, fields and kinds are shared between goroutines and never changed
//     once handed over. Code that must change an object copies it first.
package schema
