package verdict

// upstreamText has every part of an upstream message that this package looks for.
var upstreamText Patterns

// The API server's field errors.
var (
	aboutAKey         = upstreamText.Regexp(`name part|prefix part|qualified name|label key`)
	examplesAndRegexp = upstreamText.Regexp(` \((?:e\.g\. .*?)?regex used for validation is '.*?'\)`)
	supportedValues   = upstreamText.Text("supported values: ")
	wrongResultType   = upstreamText.Text("must evaluate to ")
)

// The CEL compiler's errors.
var (
	compileError  = upstreamText.Regexp(`ERROR: <input>:(-?\d+):(\d+): (.*)`)
	namedInError  = upstreamText.Regexp(`^(?:undefined field|undeclared reference to) '(\w+)'`)
	inContainer   = upstreamText.Text(" (in container '')")
	unexpectedEnd = upstreamText.Text("input '<EOF>'")
)
