package analysis

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/ide"
)

// A Derived is a template and what the cluster would make of it.
type Derived struct {
	// Location is where the template names its first kind.
	Location
	System string
	Claims []schema.Claim
	// Definitions is empty if Err says why the cluster would create no CRD.
	Definitions []*schema.Definition
	Err         error
}

// Derive returns what the templates in some files give, in their order.
func Derive(ctx context.Context, s *workspace.Snapshot, files ...*workspace.File) []Derived {
	return each(ide.Derive(ask(ctx, s), pathsOf(files)), publicDerived)
}

func publicDerived(d ide.Derived) Derived {
	return Derived{Location(d.Location), d.System, d.Claims, d.Definitions, d.Err}
}

// A Population is a template and the objects of its kinds.
type Population struct {
	Derived
	// Instances has an element for each of the template's claims.
	Instances [][]Instance
}

// An Instance is an object of a derived kind.
type Instance struct {
	Location
	Name    string
	Failing bool
	// Object is its index in the report of its file.
	Object int
}

// Census finds the instances of the templates in some files.
func (a *Analyzer) Census(ctx context.Context, s *workspace.Snapshot, files ...*workspace.File) []Population {
	return each(ide.Instances(ask(ctx, s), pathsOf(files)), func(p ide.Population) Population {
		return Population{publicDerived(p.Derived), each(p.Instances, func(ofKind []ide.Instance) []Instance {
			return each(ofKind, func(i ide.Instance) Instance { return Instance{Location(i.Location), i.Name, i.Failing, i.Object} })
		})}
	})
}

// Manifest returns a CRD as a manifest that can be applied, without what a cluster adds to a stored one.
func Manifest(crd *schema.CRD) schema.Object {
	metadata := schema.Object{"name": crd.Name}
	if approval, ok := crd.Annotations[apiextensionsv1.KubeAPIApprovedAnnotation]; ok {
		metadata["annotations"] = schema.Object{apiextensionsv1.KubeAPIApprovedAnnotation: approval}
	}
	return schema.Object{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": crd.Spec}
}
