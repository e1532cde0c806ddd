package main

import (
	"fmt"
	"os"
	"testing"
)

// largeRepository has a skill called "changed" among many others: 1,000 small ones,
// or those in the folder that SKILLSCAN_BENCH_SKILLS names.
func largeRepository(b *testing.B) *job {
	j := newJob(b, files{"changed/SKILL.md": skill("changed")})
	if dir := os.Getenv("SKILLSCAN_BENCH_SKILLS"); dir == "" {
		j.Write(manySkills(1000))
	} else if err := os.CopyFS(j.Dir+"/skills", os.DirFS(dir)); err != nil {
		b.Fatal(err)
	}
	j.Commit(nil)
	return j
}

// BenchmarkPullRequest times the Action on a change to one skill among many,
// first reading every skill and then only the changed one.
func BenchmarkPullRequest(b *testing.B) {
	for _, input := range []string{"changed=false", "changed=true"} {
		b.Run(input, func(b *testing.B) {
			j := largeRepository(b)
			j.pullRequest(sameRepo, files{"changed/SKILL.md": skill("changed", "Keep the headings.\n")})
			var r *result
			for b.Loop() {
				r = j.run(0, "upload-sarif=false", input)
			}
			b.ReportMetric(r.cpu.Seconds(), "cpu-s/op")
			b.ReportMetric(float64(j.github.Count(""))/float64(b.N), "requests/op")
			b.ReportMetric(float64(len(r.report.Skills)), "skills")
		})
	}
}

// BenchmarkRemoteEntry times the Action on a change that moves a remote plugin to a commit with more skills.
func BenchmarkRemoteEntry(b *testing.B) {
	for _, count := range []int{1, 1000} {
		b.Run(fmt.Sprint("skills=", count), func(b *testing.B) {
			j, plugin := newMarketplace(b)
			j.pullRequest(fork, marketplace(pinned("other/tidy", plugin.Commit(manySkills(count)))))
			var r *result
			for b.Loop() {
				r = j.run(0, "upload-sarif=false")
			}
			b.ReportMetric(r.cpu.Seconds(), "cpu-s/op")
			b.ReportMetric(float64(j.github.Count(""))/float64(b.N), "requests/op")
		})
	}
}

// BenchmarkOneSkill times the whole process on one small skill, which is mostly the cost of starting.
func BenchmarkOneSkill(b *testing.B) {
	j := newJob(b, files{"notes/SKILL.md": skill("notes")})
	var r *result
	for b.Loop() {
		r = j.run(0, "upload-sarif=false")
	}
	b.ReportMetric(r.cpu.Seconds(), "cpu-s/op")
}
