package fieldchain

import "testing"

func FuzzChains(f *testing.F) {
	f.Add(`self.a.all(x, x.?b["c"] == r'''d''') // e`, uint16(6))
	f.Add("c := input.review.object[_]\nnot c.a # b", uint16(12))
	f.Add(`a = [x.b for x in oxr?.spec.c if "${oxr.d}"]`, uint16(24))
	f.Fuzz(func(t *testing.T, text string, at uint16) {
		for _, language := range []Language{CEL, Rego, KCL} {
			tokens := language.Tokenize(text)
			for _, token := range tokens {
				if token.Start < 0 || token.Start > token.End || token.End > len(text) {
					t.Fatalf("language %d gives the token %+v", language, token)
				}
			}
			language.AllChains(tokens)
			language.SelectionAt(text, min(int(at), len(text)), "self", "input", "oxr")
		}
	})
}
