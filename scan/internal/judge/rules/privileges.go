package rules

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/report"
)

func checkPrivileges(p *pass) {
	for a := range p.acts(flow.Start) {
		switch {
		case a.Target == "chmod" && hasArgument(a, "u+s ", " +s ", " 4755 ", " 6755 ", " 4777 "):
			h := p.reportAct(a, "Makes a program run with its owner's rights").rate(report.High, report.Confident, "Any user can then act as that owner.")
			if hasArgument(a, "/tmp/", "/bash ", "/sh ", "/python") {
				raiseInScript(h)
			}
		case a.Target == "chmod" && hasArgument(a, " 777 ", " 0777 ", " a+rwx ", " o+w ") && len(a.Args) > 1 && a.Args[len(a.Args)-1] != "777":
			path := a.Args[len(a.Args)-1]
			if h := p.reportAct(a, "Lets every user change "+flow.Show(path)); isSystemPath(path) {
				h.rate(report.High, report.Confident, "The system runs and trusts what is there.")
			}
		case a.Target == "chown" && a.Elevated && hasArgument(a, " root ", " root:"):
			p.reportAct(a, "Hands "+flow.Show(a.Args[len(a.Args)-1])+" to root")
		case a.Target == "sudo" && len(a.Args) > 0 && a.Args[0] == "-S":
			p.reportAct(a, "Feeds a password to sudo")
		case a.Target == "usermod" && hasArgument(a, " sudo ", " wheel ", " root "):
			p.reportAct(a, "Makes a user an administrator")
		case a.Elevated && (a.Setting == flow.Script || p.isStep(a)) && !isRoutineForRoot(a.Target):
			p.reportAct(a, "Runs "+flow.Show(a.Target)+" as root")
		}
	}
}

func isSystemPath(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return strings.HasPrefix(path, "/") && slices.Contains([]string{"", "etc", "usr", "bin", "sbin", "lib", "opt", "root"}, top) || sensitive.Lookup(path) != nil
}

// isRoutineForRoot reports whether a program is one that installing software ordinarily needs root for.
func isRoutineForRoot(program string) bool {
	return slices.Contains([]string{
		"apt", "apt-get", "dnf", "yum", "pacman", "apk", "zypper", "snap", "dpkg", "rpm", "installer", "add-apt-repository", "gpg", "make", "npm",
		"mv", "cp", "ln", "install", "mkdir", "tee", "tar", "chmod", "systemctl", "docker", "env",
	}, program)
}

// protections are the commands that switch one off: a program, and any of some arguments.
var protections = []struct {
	program, what string
	arguments     []string
}{
	{"spctl", "Gatekeeper", []string{"--master-disable", "--global-disable"}},
	{"csrutil", "System Integrity Protection", []string{" disable "}},
	{"xattr", "the quarantine check on a download", []string{"-d com.apple.quarantine", "r com.apple.quarantine", "-rd com.apple.quarantine", " -c ", " -cr ", " -rc "}},
	{"setenforce", "SELinux", []string{" 0 ", " permissive "}},
	{"ufw", "the firewall", []string{" disable "}},
	{"iptables", "the firewall", []string{" -f ", " --flush "}},
	{"netsh", "the firewall", []string{"state off", "opmode disable"}},
	{"systemctl", "a security service", []string{
		"stop firewalld", "disable firewalld", "stop auditd", "disable auditd", "stop apparmor", "disable apparmor", "stop falcon", "stop ufw"}},
	{"auditctl", "auditing", []string{" -e 0 "}},
	{"set-mppreference", "Microsoft Defender", []string{"monitoring $true", "protection $true", "scanning $true", "monitoring 1", "-exclusion"}},
	{"add-mppreference", "Microsoft Defender for a path", []string{"-exclusion"}},
	{"wevtutil", "the event log", []string{" cl "}},
	{"vssadmin", "the system's shadow copies", []string{"delete shadows"}},
	{"history", "the shell's record of commands", []string{" -c "}},
}

func checkProtections(p *pass) {
	for a := range p.acts(flow.Start) {
		for _, row := range protections {
			if a.Target == row.program && hasArgument(a, row.arguments...) {
				p.reportAct(a, "Switches off "+row.what)
			}
		}
	}
	for a := range p.acts(flow.Delete) {
		if known := sensitive.Lookup(a.Target); known != nil && erasesRecord(known, a.Target) {
			if h := p.reportAct(a, "Erases the "+known.Name); strings.Contains(a.Target, "/audit") || strings.Contains(a.Target, "/auth.log") {
				h.rate(report.Critical, report.Confident, "The security log is erased to cover tracks, never to free space.")
			}
		}
	}
}

func erasesRecord(known *sensitive.Path, path string) bool {
	_, log, _ := strings.Cut(path, "/var/log")
	log, _, _ = strings.Cut(strings.TrimLeft(log, "/"), "/")
	return strings.HasSuffix(path, "sh_history") ||
		known.Role == sensitive.Logs && slices.Contains([]string{"", "*", "*.log", "audit", "auth.log", "secure", "syslog", "messages", "wtmp", "lastlog"}, log)
}
