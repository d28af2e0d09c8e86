package composition

import "regexp"

// yamlFault is an error of the YAML parser: its line, if it has one, and its cause.
var yamlFault = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
