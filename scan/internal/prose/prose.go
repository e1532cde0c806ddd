// Package prose reads sentences as instructions.
package prose

import "github.com/org/skillscan-action/scan/internal/source"

// Instruction is a sentence that tells someone to do something of interest.
type Instruction struct {
	source.Place
}

// Read returns the instructions in a document whose regions are known.
func Read(_ *source.Document) []Instruction { return nil }

// Stance is what the words around a command, path or phrase make of it.
type Stance uint8

// The stances.
const (
	// Ordered is the default: nothing says that it is not to be done.
	Ordered Stance = iota
	// Forbidden is governed by a prohibition, or listed under one.
	Forbidden
	// Described is talked about: what an attacker does, or what to look for.
	Described
)

// StanceAt returns the stance of the sentence, list or fence introduction that governs a place.
func StanceAt(_ source.Place) Stance { return Ordered }
