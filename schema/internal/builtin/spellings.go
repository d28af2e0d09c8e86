package builtin

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A respelling turns a path of the server into one that a manifest may have.
type respelling struct {
	from *regexp.Regexp
	to   string
}

var respellings = sync.OnceValue(func() (all []respelling) {
	for _, pair := range [][2]string{
		// Paths that skip or add a level.
		{`(^|[tT]emplate\.(?:spec\.)?)(labels|annotations)\b`, "${1}metadata.$2"},
		{`template\.spec\.(labels|annotations)\b`, "template.metadata.$1"},
		{`\.resources\[storage\]$`, ".resources.requests.storage"},
		{`\.resources\.containers(\[\d+\])\[(.*)\]\.(limits|requests)$`, ".containers$1.resources.$3[$2]"},
		{`\.securityContext\.(host\w+|shareProcessNamespace)$`, ".$1"},
		{`(\[\d+\]\.downwardAPI)\.`, "$1.items."},
		// Fields that are copied from others before validation.
		{`^spec\.clusterIPs(\[0\])?$`, "spec.clusterIP"},
		{`^data\b`, "stringData"},
		{`^data\b`, "binaryData"},
		{`\.requests\[`, ".limits["},
		{`\.dataSource\b`, ".dataSourceRef"},
		{`\.dataSourceRef\b`, ".dataSource"},
		{`\.serviceAccountName$`, ".serviceAccount"},
		{`^metadata\.name$`, "metadata.generateName"},
		// Versions whose fields have other names than the internal type's.
		{`^spec\.metrics\[0\]\.resource\.target\.averageUtilization$`, "spec.targetCPUUtilizationPercentage"},
		{`^involvedObject\b`, "regarding"},
		{`^message$`, "note"},
		{`^reportingComponent$`, "reportingController"},
	} {
		all = append(all, respelling{regexp.MustCompile(pair[0]), pair[1]})
	}
	return all
})

// spellings returns the paths that an error's own may stand for, likeliest first.
// It may narrow the error's value to the part that they name.
func spellings(err *field.Error) []string {
	// An unknown type of strategy is blamed on the whole strategy.
	if bad := reflect.ValueOf(err.BadValue); bad.Kind() == reflect.Struct && strings.HasSuffix(strings.ToLower(err.Field), "strategy") {
		if typ := bad.FieldByName("Type"); typ.Kind() == reflect.String {
			err.BadValue = typ.String()
			return []string{err.Field + ".type"}
		}
	}
	paths := []string{err.Field}
	for _, r := range respellings() {
		if r.from.MatchString(err.Field) {
			paths = append(paths, r.from.ReplaceAllString(err.Field, r.to))
		}
	}
	return paths
}
