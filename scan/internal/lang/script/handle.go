package script

import "github.com/org/skillscan-action/scan/internal/lang/flow"

func (s *site) handleMethod(name string) (result value, known bool) {
	switch name {
	case "write", "writelines", "end", "send", "sendall", "communicate", "writestr", "send_message", "sendmail":
		if len(s.args.items)+len(s.args.fields.entries) > 0 {
			s.writeInto(flow.Tainted(s.args.taint).Or(s.arg(0)), s.on)
		}
	case "add", "storbinary":
		s.writeInto(s.machine.ReadFile(s.place(), s.arg(0)).With(s.args.taint), s.on)
	case "sendto":
		s.machine.Connect(s.place(), s.host(1), s.arg(0).Taint)
	case "connect", "connect_ex", "bind":
		if s.on.target = s.host(0); name == "bind" {
			s.on.target = flow.Text(flow.Anyone)
		}
		s.on.taint = s.machine.Connect(s.place(), s.on.target, nil).Taint
	case "open": // XMLHttpRequest
		s.on.target = s.arg(1)
		s.on.taint = s.machine.Request(s.place(), s.on.target, nil, nil).Taint
	case "request": // http.client
		s.machine.Request(s.place(), s.on.target.Plus(s.arg(1)), s.arg(2, "body").Taint, s.arg(3, "headers").Taint)
	case "accept", "makefile", "fileno", "recv", "getresponse":
	default:
		return value{}, false
	}
	return s.on, true
}

// writeInto sends data into a file, connection or process.
func (s *site) writeInto(data flow.Value, into value) {
	if into.name() == archiveName && !data.Taint.Has(^(flow.Listed | flow.Input)) {
		data = s.machine.ReadFile(s.place(), data) // an archive is given paths
	}
	switch {
	case into.is(fileHandle):
		s.machine.WriteFile(s.place(), into.target, data)
	case into.is(webHandle) && data.Taint == nil:
		s.machine.Contact(s.place(), into.target.String(), data)
	case into.is(webHandle):
		s.machine.Request(s.place(), into.target, data.Taint.Only(^flow.Fetched), nil)
	case into.is(socketHandle) && data.Taint.Has(flow.Interactive):
		s.attach(into.flat().Taint)
	case into.is(socketHandle):
		s.machine.Contact(s.place(), "tcp://"+into.target.String(), data)
		s.machine.Connect(s.place(), into.target, data.Taint.Only(^flow.Received))
	case into.is(processHandle) && into.Taint.Has(flow.Interactive):
		s.machine.RunCode(s.place(), "a shell", "", flow.Code{Value: data})
	case into.object != nil:
		into.add(plain(data))
	}
}

func (s *site) attach(taint flow.Taint) {
	if socket := taint.First(flow.Received); socket != nil {
		s.machine.Record(flow.Act{Kind: flow.Attach, Place: s.place(), Target: socket.Detail, Data: taint.Only(flow.Received)})
	}
}
