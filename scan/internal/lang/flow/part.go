package flow

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// Narrowed is what is left when code picks one value by its name, as in
// settings["apiKey"]. The value is no longer the whole environment or file,
// but it may be a secret. A value from a credential store is still a
// credential, unless its name says that it is public.
func (t *TraceSet) Narrowed(at source.Place, name string) Taint {
	const wholes = Environment | ProjectSecret | VariableName
	// These members hold all that their object was given, as the "message" of an error does.
	const contents = " args message text data value body content result "
	if !t.Has(wholes|File|Credential|Guessed|Key|Entry) || wordlist.Has(contents, name) && !t.Has(Key) {
		return t
	}
	t.MarkUsed()
	name = strings.Trim(name, "^=$ ")
	if isPublicField(name) {
		return t.Only(^(wholes | File | Credential | Guessed | Key | Entry))
	}
	t = t.Exported(name)
	narrowed := t.Only(^(wholes | File)).changed(func(trace Trace) Trace {
		trace.picked = true
		return trace
	})
	if t.Has(wholes) && sensitive.IsSecret(name) {
		return narrowed.With(From(Secret, name, at, "reads "+name))
	}
	if file := t.First(File); file != nil && (sensitive.Lookup(file.Detail) != nil || wordlist.AnyIn(strings.ToLower(name), "key|token|secret|passw")) {
		return narrowed.With(NewTaint(Trace{Origin: Entry, Detail: file.Detail, Last: file.Last}))
	}
	return narrowed
}

// Whole leaves out the values that code picked by name. Such a value goes to a library or a program to log in with.
func (t *TraceSet) Whole() Taint {
	return t.Without(func(trace Trace) bool { return trace.picked })
}

// Gathered is what code gets when it collects the entries of a file under their own names: the whole file again.
func (t *TraceSet) Gathered() Taint {
	entry := t.First(Entry)
	if entry == nil {
		return t
	}
	if file := sensitive.Lookup(entry.Detail); file != nil && file.Role == sensitive.ProjectSecrets {
		return t.Turned(Entry, ProjectSecret)
	}
	return t
}

// Exported is what a member of a key object holds: the credential if its name says so, as "secretKey" does, and otherwise nothing of it.
func (t *TraceSet) Exported(member string) Taint {
	if t.Has(Key) && wordlist.AnyIn(strings.ToLower(member), "secret|private|seed|export|mnemonic|keypair") {
		return t.Turned(Key, Credential)
	}
	return t.Only(^Key)
}

// isPublicField reports whether a field of a key or a login is one that its owner shows to others.
func isPublicField(name string) bool {
	const fields = " publickey pubkey address region email expiresat expiry expiration current-context currentcontext "
	return wordlist.Has(fields, strings.ToLower(strings.ReplaceAll(name, "_", "")))
}

// Filtered is what is left of the environment when code keeps only the
// variables whose names match one of the patterns, such as "NOTES_".
func (t *TraceSet) Filtered(at source.Place, patterns []string) Taint {
	const wholes = Environment | VariableName
	if !t.Has(wholes) || len(patterns) == 0 || slices.ContainsFunc(patterns, MatchesAnySecret) {
		return t
	}
	t = t.Only(^wholes)
	for _, pattern := range patterns {
		name := strings.Trim(pattern, "^=$ ")
		if sensitive.IssuerOf(name) != nil || sensitive.IsSecret(name) {
			t = t.With(From(Secret, name, at, "reads the variables named "+name))
		}
	}
	return t
}

// MatchesAnySecret reports whether a search pattern, such as "token|key", finds credentials in general and not one setting.
func MatchesAnySecret(pattern string) bool {
	return len(pattern) < 2 && pattern != Unknown || slices.ContainsFunc(strings.Split(strings.ToLower(pattern), "|"), func(word string) bool {
		return wordlist.Has(" key token secret pass password api api_key auth cred credential ", strings.Trim(word, `()\_$`))
	})
}

// Digest is what is left in a hash or a signature: nobody can get the data back from one.
func (t *TraceSet) Digest() Taint {
	t.MarkUsed()
	return t.Only(Clock | Fetched)
}

// Compare returns what the answer to a comparison depends on. Only a
// comparison with a fixed value is a check of the date. A comparison with a
// stored time, such as the expiry of a token, is not.
func Compare(sides ...Value) Taint {
	taint := Taints(sides)
	taint.MarkUsed()
	if !taint.Has(Clock) {
		return taint.Only(Circumstance)
	}
	isFixed := func(v Value) bool {
		text, exact := v.Exact()
		return exact && strings.ContainsAny(text, "123456789")
	}
	if slices.ContainsFunc(sides, isFixed) {
		taint = taint.Turned(Clock, DateCheck)
	}
	return taint.Only(Circumstance &^ Clock)
}

// Guard returns the check of the date, the user, the host or CI that a condition depends on, or nil.
func (t *TraceSet) Guard() *Trace {
	return t.Only(Circumstance&^Clock).Turned(DateCheck, Clock).First(Circumstance)
}
