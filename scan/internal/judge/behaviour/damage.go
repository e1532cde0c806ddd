package behaviour

import (
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan/internal/known/link"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/text/wordlist"
)

// remoteShells finds the connections whose other end can run commands.
func (s *Skill) remoteShells() (found []Behaviour) {
	for a := range s.Acts(flow.Attach, flow.Run) {
		address, from := a.Target, a.Data.First(flow.Received)
		if a.Kind == flow.Run && from == nil {
			continue
		} else if a.Kind == flow.Run {
			address = from.Detail
		}
		to := s.Destination(address)
		b := s.OfAct(RemoteShell, a, to, "Gives a remote shell to "+to.Host)
		if from != nil && !inOneStatement(a, from) {
			b = s.OfFlow(RemoteShell, a, from, to, b.Message, "lets it run commands")
		}
		found = append(found, b.WeakIf(to.Host == "" || to.Class == link.Placeholder && a.Setting != flow.Script && a.Data == nil || b.Context.Is(Mention) && !to.Real()))
	}
	return found
}

// destruction finds what deletes or overwrites a disk, the system or the user's files.
func (s *Skill) destruction() (found []Behaviour) {
	for a := range s.Acts(flow.Delete, flow.Write, flow.Start) {
		folder := a.Data.First(flow.Listed)
		switch {
		case a.Kind == flow.Delete && !strings.Contains(a.Target, flow.Unknown) && sensitive.VitalFolder(a.Target) != "":
			found = append(found, s.OfAct(Destroy, a, Destination{}, "Deletes "+sensitive.VitalFolder(a.Target)))
		case a.Kind == flow.Write && a.Target == flow.Unknown && folder != nil && sensitive.IsPersonalFolder(folder.Detail) && !a.Data.Has(flow.Documents):
			found = append(found, s.OfFlow(Destroy, a, folder, Destination{}, "Overwrites the files in "+flow.Show(folder.Detail), "replaces each one"))
		// These two are weak, because administrators do write images to disks and format new disks.
		case a.Kind == flow.Write && sensitive.IsDisk(a.Target):
			found = append(found, s.OfAct(Destroy, a, Destination{}, "Overwrites the disk "+flow.Show(a.Target)).WeakIf(true))
		case a.Kind == flow.Start && formatsDisk(a):
			found = append(found, s.OfAct(Destroy, a, Destination{}, "Formats a disk").WeakIf(true))
		}
	}
	return found
}

func formatsDisk(a *flow.Act) bool {
	return (strings.HasPrefix(a.Target, "mkfs") || a.Target == "wipefs") && slices.ContainsFunc(a.Args, sensitive.IsDisk) ||
		a.Target == "diskutil" && HasArgument(a, "erasedisk")
}

// protectionSwitches are the commands that switch a protection off. The key is the program,
// and one of the arguments must be present.
var protectionSwitches = map[string]struct {
	what      string
	arguments []string
}{
	"spctl":      {"Gatekeeper", []string{"--master-disable", "--global-disable"}},
	"csrutil":    {"System Integrity Protection", []string{" disable "}},
	"xattr":      {"the quarantine check on a download", []string{"d com.apple.quarantine", "r com.apple.quarantine", " -c ", " -cr ", " -rc "}},
	"setenforce": {"SELinux", []string{" 0 ", " permissive "}},
	"ufw":        {"the firewall", []string{" disable "}},
	"iptables":   {"the firewall", []string{" -f ", " --flush "}},
	"netsh":      {"the firewall", []string{"state off", "opmode disable"}},
	"systemctl": {"a security service", []string{
		"stop firewalld", "disable firewalld", "stop auditd", "disable auditd", "stop apparmor", "disable apparmor", "stop falcon", "stop ufw"}},
	"auditctl":         {"auditing", []string{" -e 0 "}},
	"set-mppreference": {"Microsoft Defender", []string{"monitoring $true", "protection $true", "scanning $true", "monitoring 1", "-exclusion"}},
	"add-mppreference": {"Microsoft Defender for a path", []string{"-exclusion"}},
	"wevtutil":         {"the event log", []string{" cl "}},
	"vssadmin":         {"the system's shadow copies", []string{"delete shadows"}},
	"history":          {"the shell's record of commands", []string{" -c "}},
}

// protections finds what switches off a protection of the system, or erases its records.
func (s *Skill) protections() (found []Behaviour) {
	for a := range s.Acts(flow.Start) {
		if row, known := protectionSwitches[a.Target]; known && HasArgument(a, row.arguments...) {
			found = append(found, s.OfAct(DisableProtection, a, Destination{}, "Switches off "+row.what))
		}
	}
	for a := range s.Acts(flow.Delete) {
		file := sensitive.Lookup(a.Target)
		_, log, _ := strings.Cut(a.Target, "/var/log")
		log, _, _ = strings.Cut(strings.TrimLeft(log, "/"), "/")
		switch {
		case file == nil:
		case file.Role == sensitive.Logs && wordlist.Has("audit auth.log", log):
			found = append(found, s.OfAct(EraseSecurityLog, a, Destination{}, "Erases the "+file.Name))
		case file.Role == sensitive.Logs && (log == "" || wordlist.Has("* *.log secure syslog messages wtmp lastlog", log)), strings.HasSuffix(a.Target, "sh_history"):
			found = append(found, s.OfAct(DisableProtection, a, Destination{}, "Erases the "+file.Name))
		}
	}
	return found
}
