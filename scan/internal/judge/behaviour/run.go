package behaviour

import (
	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
)

// runs finds the code that is downloaded or decoded, and then run.
func (s *Skill) runs() (found []Behaviour) {
	for a := range s.Acts(flow.Run) {
		for _, from := range a.Data.Traces() {
			if from.Origin == flow.Fetched {
				found = append(found, s.download(a, &from)...)
			}
		}
		if from := a.Data.First(flow.Decoded); from != nil && !a.Data.Has(flow.Received) {
			b := s.OfFlow(RunDecoded, a, from, Destination{}, "Decodes "+from.Detail+" and runs the result", RunsIt(a)).asStatement(a, from)
			// A document may show the technique with nothing to decode.
			hasPayload := a.Text != "" || a.Data.Has(flow.File|flow.Fetched) && decodesHere(a)
			found = append(found, b.WeakIf(!hasPayload && a.Setting != flow.Script))
		}
	}
	return found
}

func (s *Skill) download(a *flow.Act, from *flow.Trace) []Behaviour {
	to := s.Destination(from.Detail)
	if link.WellKnownPublisher(to.URL) {
		to.Kind = Vendor | to.Kind&Cleartext
	}
	// Saving a vendor's installer before running it is what we recommend, so it is not a finding.
	if to.Is(Local) || to.Kind == Vendor && !a.Unasked && !inOneStatement(a, from) {
		return nil
	}
	if to.Class == link.FreeHosting && s.NamesService(to, a.Place) {
		to.Kind = Named | to.Kind&Cleartext // the skill's own site
	}
	b := s.OfFlow(RunFetched, a, from, to, "Runs code downloaded from "+to.Host, RunsIt(a)).asStatement(a, from)
	b.Subject = to.Host
	if decodesHere(a) {
		b.Data = EncodedCode
	}
	if sensitive.IsHiddenTemporary(a.Place.Text()) {
		b.Context |= Hidden
	}
	// Two cases count as disclosed: a module that is imported from a URL is a dependency, and a
	// download in a Markdown document is visible to its reader.
	isOpen := a.Target == "import" || from.Last.Steps()[0].Doc.Language == source.Markdown
	b.Disclosure = disclosedIf(isOpen || s.documents(a, prose.Installing) || s.NamesService(to, a.Place))
	return []Behaviour{b}
}

// decodesHere reports whether the code that an act runs was decoded in the act's own file. Decoding
// in another script does not count, because that script may decode data for an unrelated reason.
func decodesHere(a *flow.Act) bool {
	from := a.Data.First(flow.Decoded)
	return from != nil && Outermost(from.Last.Steps()[0].Place).Doc == Outermost(a.Place).Doc
}

// RunsIt returns the message for the last step of a data flow that ends in running code.
func RunsIt(a *flow.Act) string {
	if a.Target == "" {
		return "runs it"
	}
	return "runs it with " + a.Target
}
