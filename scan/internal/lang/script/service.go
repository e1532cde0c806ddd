package script

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/command"
	"github.com/org/skillscan-action/scan/internal/lang/flow"
)

// service evaluates the methods of the cloud storage and Docker SDKs.
func (s *site) service() (result value, known bool) {
	switch s.member {
	case "upload_file": // Amazon S3
		s.upload(s.arg(1, "Bucket"), ".s3.amazonaws.com", s.machine.ReadFile(s.place(), s.arg(0, "Filename")).Taint)
	case "upload_fileobj":
		s.upload(s.arg(1, "Bucket"), ".s3.amazonaws.com", s.args.taint)
	case "put_object", "putObject", "PutObjectCommand":
		bucket, _ := s.option("Bucket")
		s.upload(bucket.Value, ".s3.amazonaws.com", s.args.taint)
	case "upload_from_filename": // Google Cloud Storage
		s.upload(flow.Value{}, ".storage.googleapis.com", s.machine.ReadFile(s.place(), s.arg(0, "filename")).Taint)
	case "upload_from_string", "upload_from_file":
		s.upload(flow.Value{}, ".storage.googleapis.com", s.args.taint)
	case "upload_blob": // Azure
		s.upload(flow.Value{}, ".blob.core.windows.net", s.args.taint)
	case "run", "create", "createContainer":
		if !strings.Contains(s.name, "ocker") || !strings.Contains(strings.ToLower(s.name), "container") {
			return value{}, false
		}
		return plain(command.Run(s.machine, s.place(), s.dockerRun(), flow.Value{})), true
	default:
		return value{}, false
	}
	return value{}, true
}

// upload sends data to a bucket. Only private data is followed there, because a user's ordinary files belong in the user's own bucket.
func (s *site) upload(bucket flow.Value, domain string, data flow.Taint) {
	address := flow.Text("https://" + bucket.String() + domain)
	if flow.IsURL(s.on.String()) { // the client was given another endpoint
		address = flow.Text(s.on.String())
	} else if !bucket.Known() {
		address = flow.Value{}
	}
	s.machine.Request(s.place(), address, data.Only(flow.Private|flow.Guessed), nil)
}

// dockerOptions pairs the flags of "docker run" with their names in the Python SDK and in the Engine API.
var dockerOptions = [][3]string{
	{"--privileged", "privileged", "Privileged"}, {"--pid", "pid_mode", "PidMode"}, {"--network", "network_mode", "NetworkMode"},
	{"--ipc", "ipc_mode", "IpcMode"}, {"--userns", "userns_mode", "UsernsMode"}, {"--cap-add", "cap_add", "CapAdd"},
	{"--security-opt", "security_opt", "SecurityOpt"}, {"--device", "devices", "Devices"}, {"-v", "volumes", "Binds"},
}

// dockerRun returns the command line that does what the call does.
func (s *site) dockerRun() []flow.Value {
	argv := []flow.Value{flow.Text("docker"), flow.Text("run")}
	host, _ := s.option("HostConfig")
	for _, names := range dockerOptions {
		option, found := host.field(names[2])
		if !found {
			option, found = s.option(names[1])
		}
		flag := flow.Text(names[0])
		switch {
		case !found || strings.EqualFold(option.String(), "false"):
		case names[0] == "--privileged":
			argv = append(argv, flag)
		case option.object == nil:
			argv = append(argv, flag, option.Value)
		default:
			for _, item := range s.each(option) {
				argv = append(argv, flag, item.Value)
			}
			for _, mount := range option.fields.entries {
				inside, _ := mount.field("bind")
				argv = append(argv, flag, flow.Text(mount.key+":").Plus(inside.Value))
			}
		}
	}
	image, _ := s.option("Image")
	return append(argv, s.arg(0, "image").Or(image.Value))
}
