package builtin

import (
	"reflect"
	"regexp"
	"strconv"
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
		{`\.resources\[storage\]$`, ".resources.requests.storage"},
		{`\.resources\.containers(\[\d+\])\[(.*)\]\.(limits|requests)$`, ".containers$1.resources.$3[$2]"},
		{`(\[\d+\]\.downwardAPI)\.`, "$1.items."},
		{`^metadata\.taints\b`, "spec.taints"},
		{`(\.tolerations\[\d+\])\.operator$`, "$1.value"},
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

var goStep = regexp.MustCompile(`(^|\.)[A-Z]`)

// spellings returns the paths that one of the server's may stand for, likeliest first.
func spellings(serverPath string) []string {
	paths := []string{serverPath}
	// Some steps are spelt as in Go.
	if lowered := goStep.ReplaceAllStringFunc(serverPath, strings.ToLower); lowered != serverPath {
		paths = append(paths, lowered)
	}
	for _, r := range respellings() {
		if r.from.MatchString(serverPath) {
			paths = append(paths, r.from.ReplaceAllString(serverPath, r.to))
		}
	}
	return paths
}

// narrow makes an error that blames a whole struct or list blame the faulty part of it.
func narrow(err *field.Error) {
	switch bad := reflect.ValueOf(err.BadValue); {
	case bad.Kind() == reflect.Struct && strings.HasSuffix(strings.ToLower(err.Field), "strategy"):
		if typ := bad.FieldByName("Type"); typ.Kind() == reflect.String {
			err.Field, err.BadValue = err.Field+".type", typ.String()
		}
	case bad.Kind() == reflect.Slice && err.Type == field.ErrorTypeNotSupported:
		for _, item := range bad.Seq2() {
			if text := spell(item.Interface()); !strings.Contains(err.Detail, strconv.Quote(text)) {
				err.BadValue = text
				return
			}
		}
	}
}
