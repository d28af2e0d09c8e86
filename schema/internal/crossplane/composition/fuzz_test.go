package composition

import "testing"

func FuzzKCLAndFieldPaths(f *testing.F) {
	f.Add("oxr: any = option(\"params\").oxr\na = {apiVersion = \"v1\", kind = \"Pod\", b = lambda x { oxr.spec?.c[x] }}\n")
	f.Add(`spec.a[0][b.c][*].d[`)
	f.Fuzz(func(t *testing.T, text string) {
		if k := readKCL(text); k != nil {
			k.reads()
			k.identities()
		}
		for _, s := range split(text) {
			if s.Start < 0 || s.Start > s.End || s.End > len(text) {
				t.Fatalf("it gives the segment %+v", s)
			}
		}
	})
}
