package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	yamlv3 "gopkg.in/yaml.v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A reading lists a file's values, with their Go types, up to its first refused document.
type reading []string

const refused = "refused"

func (r reading) with(value any) reading {
	if value == nil {
		return r
	}
	return append(r, typed(value))
}

func typed(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range schema.SortedKeys(value) {
			parts = append(parts, fmt.Sprintf("%q: %s", key, typed(value[key])))
		}
	case []any:
		for _, item := range value {
			parts = append(parts, typed(item))
		}
	default:
		return fmt.Sprintf("%T(%#[1]v)", value)
	}
	return fmt.Sprintf("%T%s", value, parts)
}

func kubectlReading(file string) (r reading) {
	decoder := kubeyaml.NewYAMLOrJSONDecoder(strings.NewReader(strings.TrimPrefix(file, text.BOM)), 4096)
	for {
		var raw json.RawMessage
		var value any
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return r
		}
		if err != nil || len(raw) > 0 && kubejson.Unmarshal(raw, &value) != nil {
			return append(r, refused)
		}
		r = r.with(value)
	}
}

func ourReading(file string) (r reading, limited bool) {
	for _, chunk := range Split(file) {
		d := Parse(chunk.Source)
		if slices.ContainsFunc(d.Faults, func(f Fault) bool { return f.Code == schema.CodeSyntax }) || d.Broken { // a tab below a comment is only a warning
			return append(r, refused), d.Faults[0].Code == schema.CodeLimitExceeded
		}
		r = r.with(d.Value)
	}
	return r, false
}

var (
	// kubectl loses the document above a bad separator, and parses a separator that has none above it.
	oddSeparator = regexp.MustCompile(`(?m)^\x{FEFF}?---([ \t]*[^\s#]|#|.*[^ -~\n].|.*[^ -~\r\n])`)
	// On giving up JSON for YAML it skips white space, and wants four more bytes.
	plainSequel = regexp.MustCompile(`(?s)^ *\r?\n.{4}`)
)

// hasAccident reports whether a file meets a slip of kubectl's stream reader that we do not copy.
func hasAccident(file string) bool {
	chunks := Split(file)
	if len(chunks) > 1 && chunks[0].format == formatJSON && chunks[1].format != formatJSON && !plainSequel.MatchString(file[chunks[1].Start:]) {
		return true
	}
	// It takes any white space before a brace for JSON's, and skips that too.
	file = strings.TrimPrefix(file, text.BOM)
	if rest := strings.TrimLeftFunc(file, unicode.IsSpace); strings.HasPrefix(rest, "{") && (len(rest) < 4 || rest != strings.TrimLeft(file, " \t\r\n")) {
		return true
	}
	// It drops a long last line without a line break if that fills its buffer exactly.
	if last := len(file) - strings.LastIndex(file, "\n") - 1; last >= 4096-len(text.BOM) {
		return true
	}
	return oddSeparator.MatchString(file) || strings.Contains(file, "\r\r\n") // it drops one of these line breaks
}

// hasUnmeasurableAlias reports the one difference that is meant: aliases are
// never expanded in a document for which there is no tree to measure them by.
func hasUnmeasurableAlias(chunk Chunk) bool {
	return mayHaveAlias(chunk.Text) && yamlv3.Unmarshal([]byte(chunk.Text+"\n"), new(yamlv3.Node)) != nil
}

func checkReading(t *testing.T, file string) {
	t.Helper()
	ours, limited := ourReading(file)
	if limited || hasAccident(file) || slices.ContainsFunc(Split(file), hasUnmeasurableAlias) {
		return
	}
	// Of two keys that only become equal in JSON, such as 1 and "1", kubectl keeps one at random.
	var theirs reading
	for range 200 {
		if theirs = kubectlReading(file); fmt.Sprint(theirs) == fmt.Sprint(ours) {
			return
		}
		ours, _ = ourReading(file)
	}
	t.Errorf("%q\n     we read %s\nkubectl reads %s", file, ours, theirs)
}

func TestReadingEqualsKubectls(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		checkReading(t, randomFile(r))
	}
}

func FuzzReading(f *testing.F) {
	for _, sample := range append(samples, strings.Join(scalars, "\n---\n")) {
		f.Add([]byte(sample))
	}
	f.Add([]byte("{0}}&000!000"))
	f.Add([]byte("---\n...\n---\n...\n"))
	f.Add([]byte("\f{}00"))
	f.Add([]byte("{}0\v"))
	f.Add([]byte("#\n\t#-"))
	f.Add([]byte("\t{abc}"))
	f.Add([]byte("a: b ! c\nd: ! 1\n"))
	f.Add([]byte("&0,0\n*:"))
	f.Fuzz(func(t *testing.T, data []byte) { checkReading(t, text.Decode(data)) })
}
