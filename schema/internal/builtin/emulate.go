package builtin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

// Newest returns the newest release that is known, such as "1.37".
func Newest() string { return fmt.Sprintf("1.%d", facts.Newest) }

// Releases returns all that can be emulated, the newest first.
func Releases() []string {
	var names []string
	for minor := facts.Newest; minor >= facts.Oldest; minor-- {
		names = append(names, fmt.Sprintf("1.%d", minor))
	}
	return names
}

// Minor returns the minor number of the emulated release.
func Minor() int {
	if s := current.Load(); s != nil {
		return s.minor
	}
	return facts.Newest
}

// current is the server that New last returned.
var current atomic.Pointer[server]

var defaultServer = sync.OnceValue(func() *server { return newServer(facts.Newest, nil) })

func currentServer() *server {
	if s := current.Load(); s != nil {
		return s
	}
	return defaultServer()
}

var releaseName = regexp.MustCompile(`^v?1\.(\d+)(\.\d+([-+].*)?)?$`)

func parseRelease(name string) (minor int, err error) {
	if m := releaseName.FindStringSubmatch(cmp.Or(name, Newest())); m != nil {
		if minor, err := strconv.Atoi(m[1]); err == nil && facts.Oldest <= minor && minor <= facts.Newest {
			return minor, nil
		}
	}
	return 0, fmt.Errorf("cannot check for Kubernetes version %q; use 1.%d to %s", name, facts.Oldest, Newest())
}

var prepareProcess = sync.OnceFunc(func() {
	klog.SetLogger(logr.Discard())
	// Nearly every cluster runs with --allow-privileged.
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
})

// emulated is what upstream's global switches are set to. Its minor is 0 before they are.
var emulated struct {
	sync.Mutex
	minor int
	gates map[string]bool
}

// emulate sets upstream's switches, once: CEL environments are built from them
// and then kept, and other goroutines read them.
func emulate(minor int, gates map[string]bool) error {
	prepareProcess()
	emulated.Lock()
	defer emulated.Unlock()
	if emulated.minor == minor && maps.Equal(emulated.gates, gates) {
		return nil
	}
	release := version.MajorMinor(1, uint(minor))
	if emulated.minor != 0 {
		return fmt.Errorf("%w; this process checks for 1.%d", schema.ErrRestart, emulated.minor)
	}
	global := feature.DefaultMutableFeatureGate
	if err := global.SetEmulationVersion(release); err != nil {
		return fmt.Errorf("cannot emulate Kubernetes %v: %w", release, err)
	}
	if err := global.SetFromMap(gates); err != nil {
		return err
	}
	// CEL's libraries follow this second switch, one release behind.
	effective, _ := compatibility.DefaultComponentGlobalsRegistry.ComponentGlobalsOrRegister(
		basecompatibility.DefaultKubeComponent, compatibility.DefaultBuildEffectiveVersion(), global)
	effective.SetEmulationVersion(release)
	effective.SetMinCompatibilityVersion(release.SubtractMinor(1))
	emulated.minor, emulated.gates = minor, maps.Clone(gates)
	return nil
}

// checkGates tries gates on a copy, so that a refusal leaves the process as it was.
func checkGates(release *version.Version, gates map[string]bool) error {
	if len(gates) == 0 {
		return nil
	}
	trial := feature.DefaultMutableFeatureGate.DeepCopyAndReset()
	if err := trial.SetEmulationVersion(release); err != nil {
		return fmt.Errorf("cannot emulate Kubernetes %v: %w", release, err)
	}
	known := map[string]bool{}
	for name := range trial.GetAll() {
		known[string(name)] = true
	}
	for _, name := range schema.SortedKeys(gates) {
		if !known[name] {
			return fmt.Errorf("%q is no feature gate that can be set for Kubernetes %v%s", name, release, didYouMean(name, schema.SortedKeys(known)))
		}
	}
	if err := trial.SetFromMap(gates); err != nil {
		return fmt.Errorf("feature gates for Kubernetes %v: %w", release, err)
	}
	return nil
}
