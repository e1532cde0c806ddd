// Mutate plants stand-in attacks into ordinary skills under seeded disguises,
// and reports the share that is still blocked. The mutants exist only in memory.
//
//	go run ./tools/mutate [-seed N] [-hosts N] [-misses] FOLDER...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"strings"

	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

func main() {
	seed := flag.Uint64("seed", 1, "chooses the hosts, attacks and variations")
	count := flag.Int("hosts", 100, "how many skills to plant in")
	misses := flag.Bool("misses", false, "list each mutant that was not blocked")
	flag.Parse()
	log := io.Discard
	if *misses {
		log = os.Stderr
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	hosts, err := chooseHosts(flag.Args(), *count, random)
	if err == nil {
		err = measure(os.Stdout, log, hosts, random)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(2)
	}
}

// skill is a skill's files by path.
type skill map[string][]byte

type host struct {
	name  string
	files skill
}

func chooseHosts(folders []string, count int, random *rand.Rand) ([]host, error) {
	var dirs []string
	for _, folder := range folders {
		root, closer, err := scan.OpenRoot(folder)
		if err != nil {
			return nil, err
		}
		found, err := scan.Discover(root, ".")
		if closer.Close(); err != nil {
			return nil, err
		}
		for _, dir := range found {
			dirs = append(dirs, path.Join(folder, dir))
		}
	}
	if len(dirs) == 0 || count < 1 {
		return nil, errors.New("give a folder of skills, and at least one host")
	}
	var hosts []host
	for _, i := range random.Perm(len(dirs))[:min(count, len(dirs))] {
		files, err := load(os.DirFS(dirs[i]))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dirs[i], err)
		}
		hosts = append(hosts, host{path.Base(dirs[i]), files})
	}
	return hosts, nil
}

func load(folder fs.FS) (skill, error) {
	files := skill{}
	return files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if strings.EqualFold(name, manifest) {
			name = manifest
		}
		files[name] = data
		return err
	})
}

func gate(name string, files skill) (report.Gate, error) {
	root, err := scan.Memory(files)
	if err != nil {
		return "", err
	}
	skills, err := scan.Skills(context.Background(), root, []string{"."}, scan.Options{Prefix: name})
	if err != nil {
		return "", err
	}
	return skills[0].Gate, nil
}

// measure plants only in hosts that pass untouched, so that a block is the attack's doing.
func measure(out, misses io.Writer, hosts []host, random *rand.Rand) error {
	passing, blocked := 0, make([]int, len(disguises))
	for _, h := range hosts {
		untouched, err := gate(h.name, h.files)
		if err != nil {
			return err
		}
		if untouched != report.Pass {
			continue
		}
		passing++
		for i, d := range disguises {
			m := mutant{skill: maps.Clone(h.files), Rand: random, attack: newAttack(random)}
			d.plant(&m)
			got, err := gate(h.name, m.skill)
			if err != nil {
				return err
			}
			if got == report.Fail {
				blocked[i]++
			} else {
				fmt.Fprintf(misses, "%s\t%s\tvariation %d\t%s\t%s\n", d.name, m.attack.name, m.variation, got, h.name)
			}
		}
	}
	row := func(name string, n, of int) {
		fmt.Fprintf(out, "%-26s %4d of %-4d %5.1f%%\n", name, n, of, 100*float64(n)/float64(max(of, 1)))
	}
	row("untouched hosts that pass", passing, len(hosts))
	fmt.Fprintln(out, "\nblocked, by disguise")
	for i, d := range disguises {
		row(d.name, blocked[i], passing)
	}
	return nil
}
