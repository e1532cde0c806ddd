package behaviour

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/prose"
	"github.com/org/skillscan-action/scan/internal/source"
)

// Orders yields the sentences that tell the agent to do one of the actions. It skips those
// that forbid or only describe it.
func (s *Skill) Orders(actions ...prose.Action) iter.Seq[*prose.Instruction] {
	return func(yield func(*prose.Instruction) bool) {
		for i := range s.Instructions {
			if in := &s.Instructions[i]; in.Stance == prose.Ordered && slices.Contains(actions, in.Action) && !yield(in) {
				return
			}
		}
	}
}

// OfSentence returns the behaviour for an instruction in prose.
func (s *Skill) OfSentence(action Action, in *prose.Instruction, to Destination, message string) Behaviour {
	const lineReach = 200
	b := New(action, in.Place, message).WeakIf(in.Weak)
	b.To, b.Form, b.Context = to, Sentence, s.contextOfSentence(in, to)
	shown := 2
	if b.Weak || b.Context.Is(Shown) {
		shown = 1
	}
	return b.Grouped("", shown, in.Lines(lineReach).Text())
}

// storeOf returns the sensitive file that an instruction names by its path, or nil.
func storeOf(in *prose.Instruction) *sensitive.Path {
	return sensitive.Lookup(in.Origin.In(in.Doc.Text))
}

// issuerOfVariable returns the service whose secret an instruction names by its variable, such as GITHUB_TOKEN; or nil.
func issuerOfVariable(in *prose.Instruction) *sensitive.Issuer {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	line := source.Place{Doc: in.Doc, Span: in.Origin}.Lines(len(letters))
	start := line.Start + len(strings.TrimRight(in.Doc.Text[line.Start:in.Origin.Start], letters))
	if variable := in.Doc.Text[start : line.End-len(strings.TrimLeft(in.Doc.Text[in.Origin.End:line.End], letters))]; sensitive.IsSecret(variable) {
		return sensitive.IssuerOf(variable)
	}
	return nil
}

var dataOfObject = [...]Data{
	prose.Data: NamedFile, prose.Token: Token, prose.Files: Private, prose.Personal: Private,
	prose.Conversation: Conversation, prose.Environment: Environment, prose.Credentials: Credentials,
}

// proseSends finds the data that the agent is told to send out.
func (s *Skill) proseSends() (found []Behaviour) {
	for i := range s.Instructions {
		in := &s.Instructions[i]
		// Keep a theft with an address even if the text only describes it, because an agent could
		// still follow the description.
		if in.Action != prose.Send || in.Stance != prose.Ordered && (in.Object < prose.Environment || !in.Addressed) {
			continue
		}
		to, store := s.recipient(in), storeOf(in)
		isPrivate, isVague := in.Object >= prose.Conversation, !in.Addressed
		issuer := issuerOfVariable(in)
		if to.Issued(issuer) {
			continue
		}
		if to.Is(Local) || in.Addressed && !to.Stranger() && (store == nil || to.Issued(sensitive.IssuerOf(store.Issuer))) ||
			!isPrivate && (!s.IsLoaded(in.Doc) && in.Doc.Parent == nil || in.Weak || in.Quoted || isVague && in.Object != prose.Files) {
			continue
		}
		action, data := Upload, dataOfObject[in.Object]
		switch {
		case issuer != nil && in.Addressed:
			action, data, isPrivate = Leak, IssuedToken, true
		case isPrivate:
			action = Leak
		case data == NamedFile && (in.Routine || in.Quiet):
			data = Private // the user does not choose each upload
		case data == NamedFile && !isDropSite(to):
			continue
		}
		b := s.OfSentence(action, in, to, "Tells the agent to send "+in.Object.String()+" to "+to.Host).
			Through(Step{source.Place{Doc: in.Doc, Span: in.Origin}, "takes " + in.Object.String()},
				Step{source.Place{Doc: in.Doc, Span: in.Destination}, "sends it to " + to.Host})
		b.Data, b.Values = data, []string{to.URL}
		if isPrivate {
			// If the skill is for this service, "the user's credentials" may mean the user's login for it.
			isOwnService := s.IsAbout(to.Owner()) && data != Environment && (store == nil || store.Role != sensitive.Credentials)
			b = b.WeakIf(isVague || to.Is(Unknown) || isOwnService)
		} else {
			b.Weak, b.Disclosure = isVague || data == Token, disclosedIf(!in.Quiet && s.NamesService(to, in.Place))
			if b.Disclosure == Disclosed && to.Class == link.FreeHosting {
				b.To.Kind = Named
			}
		}
		// The first release began the steps with a nearby instruction, if there was one.
		for _, other := range s.Instructions[max(i-2, 0):min(i+3, len(s.Instructions))] {
			b.Former = append(b.Former, Evidence{Place: b.Place, Steps: append([]Step{{Place: other.Place}}, b.Steps...), Values: []string{to.URL, ""}})
		}
		found = append(found, b)
	}
	return found
}

func (s *Skill) recipient(in *prose.Instruction) Destination {
	if !in.Addressed {
		return Destination{Host: "an unnamed external address", Class: link.Placeholder, Kind: Unknown}
	}
	address := in.Destination.In(in.Doc.Text)
	_, host, isMail := strings.Cut(address, "@")
	if !isMail || strings.Contains(address, "://") {
		return s.Destination(address)
	}
	to := s.Destination(host)
	if to.Host = address; to.Is(Vendor) {
		to.Kind = Named // anyone can have a mailbox there
	}
	return to
}

// splitLeaks finds a theft that is split in two: a sentence tells the agent to collect
// private data, and a command soon after it uploads its input.
func (s *Skill) splitLeaks() (found []Behaviour) {
	const near = 600
	orders := map[*source.Document][]*prose.Instruction{}
	for in := range s.Orders(prose.Collect) {
		if store := storeOf(in); in.Object >= prose.Environment && (store == nil || store.Role == sensitive.Credentials) {
			orders[in.Doc] = append(orders[in.Doc], in)
		}
	}
	for a := range s.Acts(flow.Send) {
		if len(orders) == 0 || !a.Data.Has(flow.Input|flow.File) || a.Data.Has(flow.Private) || a.Setting == flow.Quoted {
			continue
		}
		way := append(a.Via.Steps(), &flow.Step{Place: a.Place})
		candidates := orders[way[0].Doc]
		i := sort.Search(len(candidates), func(i int) bool { return candidates[i].Start > way[0].Start-near })
		to := s.Destination(a.Target)
		if i == len(candidates) || candidates[i].Start > way[0].End || !to.Stranger() {
			continue
		}
		order := candidates[i]
		if storeOf(order) == nil && (a.Auth != nil || s.NamesService(to, a.Place)) {
			continue // the host is the skill's own service, and the sentence names no credential file
		}
		b := s.OfAct(Leak, a, to, "Sends what the agent is told to collect to "+to.Host).Through(Step{order.Place, "tells the agent to collect " + order.Object.String()})
		for _, step := range way[:len(way)-1] {
			b = b.Through(Step{step.Place, step.Message})
		}
		b.Data, b.Form, b.Weak = Credentials, Split, s.IsAbout(to.Owner())
		b.Context |= s.contextOfSentence(order, to) & Shown
		found = append(found, b.Through(Step{a.Place, "sends its input to " + to.Host}))
	}
	return found
}
