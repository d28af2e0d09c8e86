package gotemplate

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"unsafe"

	"github.com/crd-ls/crd-ls/schema"
)

// maxSteps is far above the few thousand loop turns and calls of the largest charts.
const maxSteps = 1_000_000

// ErrEndless stops a run that takes too many steps.
var ErrEndless = errors.New("it takes more than a million steps")

// A Frame is one run of a file or of a define.
type Frame struct {
	// Source is the index of its template in the recorder's.
	Source int
	Steps  []*Step
}

// A Step is the text before an action, and the run of that action.
type Step struct {
	// Action is past the last one for the text at the end of a file.
	Action int
	// Decided marks the second step of an "else if", which has the reads and no text.
	Decided bool
	Printed string
	Reads   []Read
	// Frames ran while the action did.
	Frames []*Frame
}

// A Read is a chain of fields that an action has read.
type Read struct {
	// Path is where the value is in what the recorder knows, or nil.
	Path schema.Path
	// Empty means that the value is absent, null, or has no length.
	Empty bool
	// Lacks is the number of steps at the end of Path that lead nowhere.
	Lacks int
	// Guarded means that the action expects it to be empty at times.
	Guarded bool
	// Stuck is the field that could not be read, as the value at Path is no map.
	Stuck string
}

// A Recorder notes what rewritten templates print and read. It serves one run, in one goroutine.
type Recorder struct {
	// Files are the frames of whole files, as they were started.
	Files []*Frame
	// Endless means that the run was stopped.
	Endless bool

	templates []*Template
	stack     []*Frame
	steps     int
	paths     map[address]schema.Path
	// numbers and booleans have no address, so each has the path of the last read that held it.
	numbers map[any]schema.Path
}

// An address tells a map, a list or a string from an equal one.
type address struct {
	data   unsafe.Pointer
	length int
}

// NewRecorder returns a recorder for templates that [Recorder.Rewrite] gets by their index.
func NewRecorder(templates []*Template) *Recorder {
	return &Recorder{templates: templates, paths: map[address]schema.Path{}, numbers: map[any]schema.Path{}}
}

// Rewrite returns a template with the calls that record it.
func (r *Recorder) Rewrite(source int) string { return r.templates[source].recorded(source) }

// Funcs returns the functions that rewritten templates call.
func (r *Recorder) Funcs() template.FuncMap {
	return template.FuncMap{countFunction: r.count, enterFunction: r.enter, stepFunction: r.step, elseFunction: r.decide, printFunction: r.print}
}

// Know gives a path to a value and to all that it holds, which then survives with, range, variables and calls.
// It replaces the strings in it by copies.
func (r *Recorder) Know(at schema.Path, value any) any {
	if text, isText := value.(string); isText {
		value = strings.Clone(text)
	} else if list, isList := value.([]any); isList {
		for i, item := range list {
			list[i] = r.Know(at.Child(i), item)
		}
	} else if object := asMap(value); object != nil {
		for _, key := range schema.SortedKeys(object) {
			object[key] = r.Know(at.Child(key), object[key])
		}
	}
	if a, ok := addressOf(value); ok && r.paths[a] == nil {
		r.paths[a] = at
	}
	return value
}

var mapType = reflect.TypeFor[schema.Object]()

// asMap also takes a tool's own type of map.
func asMap(value any) schema.Object {
	if object, ok := value.(schema.Object); ok {
		return object
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.Map && v.CanConvert(mapType) {
		return v.Convert(mapType).Interface().(schema.Object)
	}
	return nil
}

func addressOf(value any) (address, bool) {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map:
		return address{data: v.UnsafePointer()}, !v.IsNil()
	case reflect.Slice, reflect.String:
		return address{v.UnsafePointer(), v.Len()}, v.Len() > 0
	}
	return address{}, false
}

// Running returns the frames that have not ended, the innermost last. After a failure, the last step of that is the one that failed.
func (r *Recorder) Running() []*Frame { return r.stack }

func (r *Recorder) count() (string, error) {
	if r.steps++; r.steps > maxSteps {
		r.Endless = true
		return "", ErrEndless
	}
	return "", nil
}

// Last returns the step that a running frame is at.
func (f *Frame) Last() *Step {
	if len(f.Steps) == 0 {
		return &Step{}
	}
	return f.Steps[len(f.Steps)-1]
}

func (r *Recorder) top() *Frame { return r.stack[len(r.stack)-1] }

func (r *Recorder) enter(source int) string {
	frame := &Frame{Source: source}
	if len(r.stack) == 0 {
		r.Files = append(r.Files, frame)
	} else {
		caller := r.top().Last()
		caller.Frames = append(caller.Frames, frame)
	}
	r.stack = append(r.stack, frame)
	return ""
}

func (r *Recorder) step(source, action int, bases ...any) (string, error) {
	t, frame := r.templates[source], r.top()
	frame.Steps = append(frame.Steps, &Step{Action: action, Reads: r.reads(t, action, bases)})
	if action == len(t.Actions) || t.Actions[action].Keyword == End && t.Actions[t.Actions[action].Opener].Defines() {
		r.leave()
	}
	return r.count()
}

func (r *Recorder) leave() {
	frame := r.top()
	if r.stack = r.stack[:len(r.stack)-1]; len(r.stack) == 0 {
		return
	}
	caller := r.top().Last()
	if keyword := r.templates[r.top().Source].Actions[caller.Action].Keyword; keyword == Run || keyword == Block {
		caller.Printed = Trace{r.templates}.Output(frame) // these write past the print function
	}
}

func (r *Recorder) decide(source, action int, bases ...any) bool {
	r.top().Steps = append(r.top().Steps, &Step{Action: action, Decided: true, Reads: r.reads(r.templates[source], action, bases)})
	return false
}

func (r *Recorder) print(value any) any {
	if value != nil {
		r.top().Last().Printed = strings.ReplaceAll(fmt.Sprint(value), "<no value>", "") // as Helm prints it
	}
	return value
}

// guards are the functions that take an empty value in their stride.
var guards = []string{"default", "coalesce", "ternary", "empty", "or", "and", "not", "eq", "ne", "dig", "hasKey", "kindIs", "typeIs", "dict", "list", "merge", "mergeOverwrite", "concat"}

func (r *Recorder) reads(t *Template, action int, bases []any) (reads []Read) {
	if len(bases) == 0 {
		return nil
	}
	names, decides := t.bases(action), t.Actions[action].Decides()
	var visit func(e *Expr, guarded bool)
	visit = func(e *Expr, guarded bool) {
		if i := slices.Index(names, e.base()); i >= 0 {
			if read := r.follow(bases[i], e.Fields); read.Path != nil || read.Empty || read.Stuck != "" {
				read.Guarded = guarded
				reads = append(reads, read)
			}
		}
		for _, arg := range e.Args {
			visit(arg, decides || slices.Contains(guards, e.Text) || guarded && slices.Contains(passOn, e.Text))
		}
	}
	visit(t.Pipeline(action).Value, decides)
	return reads
}

func (r *Recorder) follow(value any, fields []Name) (read Read) {
	read.Path = r.pathOf(value, nil)
	for i, field := range fields {
		object := asMap(value)
		if object == nil && value != nil { // a struct, or a mistake
			return Read{Path: read.Path, Stuck: field.Text}
		}
		var has bool
		if value, has = object[field.Text]; !has && read.Lacks == 0 {
			read.Lacks = len(fields) - i
		}
		if read.Path != nil {
			read.Path = read.Path.Child(field.Text)
		}
		read.Path = r.pathOf(value, read.Path)
	}
	read.Empty = IsEmpty(value)
	return read
}

// pathOf returns the path of a value. reached is that by which it was reached, or nil.
func (r *Recorder) pathOf(value any, reached schema.Path) schema.Path {
	switch value.(type) {
	case float64, int64, int, bool:
		if reached != nil {
			r.numbers[value] = reached
		}
		return r.numbers[value]
	}
	if a, ok := addressOf(value); ok && r.paths[a] != nil {
		return r.paths[a]
	}
	return reached
}

// IsEmpty reports whether a value is null or has no length. Unlike for a template's if, false and 0 are values.
func IsEmpty(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	}
	return value == nil
}
