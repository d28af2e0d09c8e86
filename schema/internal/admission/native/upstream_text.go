package native

// noSuchOverload is in CEL's error for a function that does not take its arguments' types.
const noSuchOverload = "no such overload"
