package view

import (
	"fmt"

	"github.com/org/skillscan-action/scan/report"
)

// Point is one thing that a model review says, with the evidence that it quotes.
type Point struct {
	Title, Text string
	Evidence    []report.Quote
}

// Conclusions returns what a reader must know of a review, besides the action to take.
func Conclusions(a *report.Assessment) []Point {
	const mostFiles, mostItems = 5, 10
	var points []Point
	add := func(title, text string) {
		if text != "" {
			points = append(points, Point{Title: title, Text: text})
		}
	}
	add("Summary", a.Summary)
	if a.NeedsPerson {
		add("Needs a person", "The models reached no clear verdict.")
	}
	add("Not seen in full", Some(a.Unreviewed, mostFiles))
	for _, note := range a.Notes {
		add("Note", note)
	}
	add("Sensitive things that it can reach", Some(a.SensitiveSurface, mostItems))
	for _, guardrail := range a.Guardrails {
		add("Precaution", guardrail)
	}
	return points
}

// Layers returns how a review reached its verdict: why it ran, the answers to its questions, and the votes.
func Layers(a *report.Assessment) []Point {
	points := []Point{{Title: "Why it was reviewed", Text: a.Triage}}
	for _, q := range a.Questions {
		points = append(points, Point{fmt.Sprintf("%s Risk %.2f, weight %.2f", q.Question, q.Risk, q.Weight), q.Reasoning, q.Evidence})
	}
	next := "No vote was needed."
	if a.Escalated {
		next = "That is high enough to need a vote."
	}
	points = append(points, Point{Title: fmt.Sprintf("Weighted risk %.2f", a.Risk), Text: next})
	for _, v := range a.Votes {
		text := string(v.Verdict) + ". " + v.Reason
		if v.Error != "" {
			text = "No vote. " + v.Error
		}
		points = append(points, Point{fmt.Sprintf("Round %d, %s", v.Round, v.Model), text, v.Evidence})
	}
	return append(points, Point{Title: "Tokens", Text: Number(a.Usage.Tokens())})
}
