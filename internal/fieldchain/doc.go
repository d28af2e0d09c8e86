// Package fieldchain finds chains of fields, such as self.ports[0].name, in CEL and Rego.
//
// It reads text that is half-typed, for which the languages' own parsers give
// nothing, and it links neither of them.
package fieldchain
