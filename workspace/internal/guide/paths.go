package guide

import (
	"path/filepath"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Paths offers the next step of the path at a spot, which starts at a folder: the folders, and the files that are wanted.
func Paths(c *query.Ctx, spot Spot, from string, wanted func(file string) bool) (offers []schema.Offer) {
	typed := spot.Text()[:min(spot.Offset, len(spot.Text()))]
	typed = typed[:strings.LastIndex(typed, "/")+1]
	dir, last := filepath.Join(from, filepath.FromSlash(typed)), ""
	for _, file := range files.Below.Get(c, dir) {
		switch names, _ := files.Names(dir, file); {
		case len(names) > 1 && names[0] != last:
			offers, last = append(offers, schema.Offer{Text: typed + names[0], Detail: "folder", Free: true}), names[0]
		case len(names) == 1 && wanted != nil && wanted(file):
			offers = append(offers, schema.Offer{Text: typed + names[0], Detail: "file", Free: true})
		}
	}
	if strings.Trim(typed, "./") == "" && files.Within(files.Root(c), filepath.Dir(dir)) {
		offers = append(offers, schema.Offer{Text: typed + "..", Detail: "folder", Free: true})
	}
	return offers
}
