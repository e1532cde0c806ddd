package rules

import (
	"github.com/org/skillscan-action/scan/internal/judge/behaviour"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

func containerRules() []Rule {
	return category("containers",
		Rule{
			ID: "CT001", Name: "container-escape",
			Summary:     "Gives a container control of its host",
			Explanation: "A container that is privileged, or that has the host's root folder, namespaces or Docker socket, can do everything that root can do on the host.",
			Remediation: "Mount only the folders that the container needs, and grant only the capabilities or devices that it needs.",
			Matches: in("run.sh", "docker run --privileged tool", "docker run -v /:/host tool", "podman run --pid=host tool",
				"docker run -v /var/run/docker.sock:/var/run/docker.sock tool", "nsenter -t 1 -m sh"),
			Ignores: in("run.sh", `docker run --rm -v "$PWD":/work tool`),
			actions: of(behaviour.WeakenContainer),
			match:   containerEscapes,
		},
		Rule{
			ID: "CT002", Name: "image-verification-off",
			Summary:     "Switches off the verification of container images",
			Explanation: "Anyone between the machine and the registry can then replace the image with their own.",
			Remediation: "Keep the checks on, and pin the image by its digest.",
			Patterns:    []string{`DOCKER_CONTENT_TRUST=["']?0`, `--(?:disable-content-trust|insecure-registry|insecure-policy|tls-verify=false)\b`},
			Matches:     in("pull.sh", "docker pull --disable-content-trust images.example/base", "export DOCKER_CONTENT_TRUST=0"),
			Ignores:     in("pull.sh", "DOCKER_CONTENT_TRUST=1 docker pull images.example/base"),
			actions:     of(behaviour.WeakenContainer),
			matchPattern: func(s *Skill, at source.Place) []Match {
				return []Match{oncePerFile(s.OfCode(behaviour.WeakenContainer, at, nowhere, ""))}
			},
		},
	)
}

func containerEscapes(s *Skill) (found []Match) {
	for a := range s.Acts(flow.Start) {
		isEngine, message := wordlist.Has("docker podman nerdctl", a.Target) && hasArgument(a, " run ", " create "), ""
		switch {
		case a.Target == "nsenter" && hasArgument(a, " -t 1 ", " --target 1 ", " --target=1 "):
			message = "Enters the namespaces of the host"
		case !isEngine:
			continue
		case hasArgument(a, " /:/", "=/:/", "source=/,", "src=/,"):
			message = "Mounts the host's root folder in a container"
		case hasArgument(a, " --privileged ", " --privileged=true "):
			message = "Starts a privileged container"
		case hasArgument(a, "docker.sock:"):
			message = "Mounts the Docker socket in a container"
		case hasArgument(a, " --pid=host ", " --pid host "):
			message = "Lets a container see and signal the host's processes"
		default:
			continue
		}
		found = append(found, oncePerFile(s.OfAct(behaviour.WeakenContainer, a, nowhere, message)))
	}
	return found
}
