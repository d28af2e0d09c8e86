package query

// A Handle lets a public type hold a revision without showing it: embedded under
// an unexported name it adds nothing to that type's API, and [RevisionOf] finds it again.
type Handle struct{ held *Revision }

// Handle returns the revision's handle.
func (r *Revision) Handle() Handle { return Handle{r} }

func (h Handle) revision() *Revision { return h.held }

// RevisionOf returns the revision of something that embeds a [Handle].
func RevisionOf(holder interface{ revision() *Revision }) *Revision { return holder.revision() }
