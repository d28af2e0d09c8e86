package analysis

import (
	"errors"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// watchedSize is the size from which an ordinary document is judged against the
// clock. For the many small ones a goroutine each would cost more than the work.
const watchedSize = 16 << 10

// judgeSafely is judgeChunk, with a panic or a hang costing only that document.
func judgeSafely(s *workspace.Snapshot, f *workspace.File, situation fileContext, source syntax.Source) (result *chunkResult) {
	work := func() *chunkResult { return judgeChunk(s, f.Path, situation, source) }
	var err error
	if len(source.Text) >= watchedSize || len(s.Templates(f)) > 0 {
		result, err = schema.Patiently(work)
	} else {
		err = schema.Guard(func() { result = work() })
	}
	if err == nil {
		return result
	}
	start := max(strings.Index(source.Text, "kind:"), 0)
	found := chunkFinding{
		Finding: Finding{Severity: schema.Warning, Code: schema.CodeInternalError, Message: "not checked: " + schema.Shorten(err.Error(), 200)},
		span:    text.Span{Start: start, End: text.LineEnd(source.Text, start)},
	}
	if errors.Is(err, schema.ErrTooSlow) {
		found.Code = schema.CodeLimitExceeded
	}
	return &chunkResult{manifest: role.LooksLikeManifest(source.Text), findings: []chunkFinding{found}, objects: []Object{{Skipped: SkippedUnreadable}}}
}
