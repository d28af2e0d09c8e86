// Package crd gives the API server's verdicts on CustomResourceDefinitions and
// on the resources that they define. Every system that derives CRDs builds on it.
//
// Invariants:
//   - Verdicts come from k8s.io/apiextensions-apiserver, under whichever release
//     the process emulates. This package adds places and wording.
//   - A schema is compiled on first use, once, and a CRD is validated once for
//     each content.
//   - Upstream cannot be stopped, so what would keep it busy is measured first: see limits.go.
//   - Nothing that is passed in is changed.
package crd
