package main

import (
	"os"
	"testing"
)

// BenchmarkPullRequest times the Action on a change to one skill among many:
// 1,000 small ones, or those in the folder that SKILLSCAN_BENCH_SKILLS names.
func BenchmarkPullRequest(b *testing.B) {
	j := newJob(b, files{"changed/SKILL.md": skill("changed")})
	if dir := os.Getenv("SKILLSCAN_BENCH_SKILLS"); dir == "" {
		j.Write(manySkills(1000))
	} else if err := os.CopyFS(j.Dir+"/skills", os.DirFS(dir)); err != nil {
		b.Fatal(err)
	}
	j.Commit(nil)
	j.pullRequest(sameRepo, files{"changed/SKILL.md": skill("changed", "Keep the headings.\n")})
	var r *result
	for b.Loop() {
		r = j.run(0, "upload-sarif=false")
	}
	b.ReportMetric(r.cpu.Seconds(), "cpu-s/op")
	b.ReportMetric(float64(j.github.Count(""))/float64(b.N), "requests/op")
	b.ReportMetric(float64(len(r.report.Skills)), "skills")
}
