package composition

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
)

// A kcl is the inline source of a step of function-kcl. Only chains of fields are followed,
// also through a top-level variable that is set once to such a chain.
type kcl struct {
	at     schema.Path
	source string
	tokens fieldchain.Tokens
	chains []*fieldchain.Chain
	// aliases have the paths in the function's parameters.
	aliases map[string]schema.Path
	// defining are the chains that aliases are set to, and keys those that are written to.
	defining, keys map[*fieldchain.Chain]bool
	// hasModules means that code from elsewhere may read the parameters too.
	hasModules bool
}

// elsewhere matches a source that is an address or a path.
var elsewhere = regexp.MustCompile(`^\s*(?:\S+://\S+|[\w./@:-]+)\s*$`)

// parameters stands for option("params") among the tokens.
const parameters = "option_params"

func newKCL(input schema.Object, at schema.Path) program {
	source := schema.Get[string](input, "spec", "source")
	if source == "" || elsewhere.MatchString(source) {
		return nil
	}
	k := readKCL(source)
	k.at, k.hasModules = at.Child("spec", "source"), schema.Get[string](input, "spec", "dependencies") != "" || k.importsCode()
	return k
}

func readKCL(source string) *kcl {
	k := &kcl{source: source, aliases: map[string]schema.Path{parameters: {}}, defining: map[*fieldchain.Chain]bool{}, keys: map[*fieldchain.Chain]bool{}}
	all := fieldchain.KCL.Tokenize(source)
	for i := 0; i < len(all); i++ {
		token := all[i]
		if name, _ := all.At(i + 2).Unquoted(); all.Match(i, "option", "(") && name.Text == "params" && all.Match(i+3, ")") {
			token.Text, token.End = parameters, all[i+3].End
			i += 3
		}
		k.tokens = append(k.tokens, token)
	}
	k.dropTypes()
	k.chains, _ = fieldchain.KCL.AllChains(k.tokens)
	slices.SortStableFunc(k.chains, func(a, b *fieldchain.Chain) int { return a.First - b.First })
	k.findAliases()
	return k
}

// systemModules are KCL's own.
var systemModules = []string{"base32", "base64", "collection", "crypto", "datetime", "file", "json", "manifests", "math", "net", "regex", "runtime", "template", "units", "yaml"}

func (k *kcl) importsCode() bool {
	for i, token := range k.tokens {
		if token.Text == "import" && k.startsLine(i) && !slices.Contains(systemModules, k.tokens.At(i+1).Text) {
			return true
		}
	}
	return false
}

func (k *kcl) startsLine(token int) bool {
	return token == 0 || token >= len(k.tokens) || strings.Contains(k.source[min(k.tokens[token-1].End, k.tokens[token].Start):k.tokens[token].Start], "\n")
}

// isWritten reports whether a chain is the left side of an assignment, or a key of a config.
func (k *kcl) isWritten(c *fieldchain.Chain) bool {
	after, before := k.tokens.At(c.Next).Text, k.tokens.At(c.First-1).Text
	isFirst := k.startsLine(c.First) || before == "{" || before == "," || before == ":"
	isAssigned := after == "=" && !k.tokens.Match(c.Next+1, "=") || (after == "+" || after == "|") && k.tokens.Match(c.Next+1, "=")
	return isAssigned || after == ":" && isFirst
}

// pathOf returns where a chain leads in the function's parameters.
func (k *kcl) pathOf(c *fieldchain.Chain) (path schema.Path, isKnown bool) {
	if path, isKnown = k.aliases[c.Steps[0].Text]; !isKnown || c.Origin != nil {
		return nil, false
	}
	for _, step := range c.Steps[1:] {
		if step.Computed {
			path = path.Child(schema.Any)
		} else {
			path = path.Child(step.Text)
		}
	}
	return path, true
}

func isComposite(path schema.Path) bool {
	return len(path) > 0 && (path[0] == "oxr" || path[0] == "dxr")
}

func (k *kcl) reads() (reads []read) {
	taken := map[string]bool{}
	for _, c := range k.chains {
		path, isKnown := k.pathOf(c)
		if !isKnown || k.keys[c] {
			continue
		}
		isTested := k.tokens.Match(c.First-1, "if") && (k.tokens.Match(c.Next, ":") || k.tokens.Match(c.Next, "else"))
		if !k.defining[c] && !isTested {
			taken[path.String()] = true
			if (schema.Path{"oxr"}).HasPrefix(path...) {
				reads = append(reads, wholeResource)
			}
		}
		for i, step := range c.Steps[1:] {
			if field := path[:len(path)-len(c.Steps)+i+2]; isComposite(field) && len(field) > 1 && !step.Computed {
				reads = append(reads, read{at: k.at, within: step.Range, field: field, mayBeMethod: true})
			}
		}
	}
	for i, r := range reads {
		if r.field != nil {
			reads[i].field, reads[i].escapes = r.field[1:], taken[r.field.String()] || taken[r.field.Child(schema.Any).String()]
		}
	}
	if k.hasModules {
		reads = append(reads, wholeResource)
	}
	return reads
}

// problems says which of the kinds that the code writes are not known.
func (k *kcl) problems(_ schema.Object, kinds schema.Resolver) (problems []schema.Problem) {
	for _, identity := range k.identities() {
		_, found := kindProblems(schema.ParseGVK(identity["apiVersion"].Text, identity["kind"].Text), kinds, func(key string, p schema.Problem) schema.Problem {
			p.Path, p.OnKey, p.Certain = k.at, false, false
			return p.In(identity[key].Start, identity[key].End)
		})
		// A config that patches another step's resource may give any kind.
		problems = append(problems, slices.DeleteFunc(found, func(p schema.Problem) bool { return p.Severity != schema.Info })...)
	}
	return problems
}

// identities returns the literal apiVersion and kind of each config that has metadata too, and so is no mere reference.
func (k *kcl) identities() (all []map[string]fieldchain.Token) {
	var open []map[string]fieldchain.Token
	for i, token := range k.tokens {
		if key, isQuoted := token.Unquoted(); isQuoted {
			token = key
		}
		switch last := len(open) - 1; {
		case k.tokens.Match(i, "{"):
			open = append(open, map[string]fieldchain.Token{})
		case last < 0:
		case k.tokens.Match(i, "}"):
			if len(open[last]) == 3 {
				all = append(all, open[last])
			}
			open = open[:last]
		case k.tokens.Match(i-1, "."):
		case token.Text == "metadata":
			open[last][token.Text] = token
		case (token.Text == "apiVersion" || token.Text == "kind") && (k.tokens.Match(i+1, "=") || k.tokens.Match(i+1, ":")):
			if value, isText := k.tokens.At(i + 2).Unquoted(); isText && !strings.Contains(value.Text, "{") && (k.startsLine(i+3) || k.tokens.Match(i+3, ",") || k.tokens.Match(i+3, "}")) {
				open[last][token.Text] = value
			}
		}
	}
	return slices.DeleteFunc(all, func(identity map[string]fieldchain.Token) bool {
		return strings.HasPrefix(identity["apiVersion"].Text, "meta.krm.kcl.dev/")
	})
}

func (k *kcl) references(kinds schema.Resolver) (found []schema.Reference) {
	for _, identity := range k.identities() {
		if kind, _ := resolve(schema.ParseGVK(identity["apiVersion"].Text, identity["kind"].Text), kinds); kind != nil {
			// Its keys are not read.
			found = append(found, schema.Reference{Path: k.at, Within: identity["kind"].Range, Kind: kind.GVK, Escapes: true})
		}
	}
	return found
}

func (k *kcl) complete(at schema.Path, offset int, composite *schema.Field, _ schema.Resolver) (offers []schema.Offer) {
	if !at.Equal(k.at) || offset > len(k.source) {
		return nil
	}
	word := fieldchain.WordAt(k.source, offset)
	before := readKCL(k.source[:word.Start])
	dot := len(before.tokens) - 1
	i := slices.IndexFunc(before.chains, func(c *fieldchain.Chain) bool { return c.Next == dot })
	if i < 0 || !before.tokens.Match(dot, ".") || before.tokens[dot].End != word.Start {
		return nil
	}
	path, isKnown := before.pathOf(before.chains[i])
	if !isKnown {
		return nil
	}
	all := shape.Object("", shape.Fields{
		"oxr": composite, "dxr": composite,
		"ocds": shape.Object("The observed composed resources.", nil), "dcds": shape.Object("The desired composed resources.", nil), "ctx": shape.Object("The pipeline's context.", nil),
	})
	holder := gotemplate.FieldAt(all, path)
	for _, name := range holder.Names() {
		if f := holder.Properties[name]; f != nil && fieldchain.WordAt(name, 0).End == len(name) {
			offers = append(offers, schema.Offer{Text: name, Replaces: word, Detail: f.TypeName(), Doc: f.Description})
		}
	}
	return offers
}
