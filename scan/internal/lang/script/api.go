package script

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
)

// api is the table of library functions, Python's and JavaScript's together.
func api(name string) func(*site) value {
	if name == "" {
		return nil
	}
	switch strings.TrimSuffix(name, "Sync") {
	case "require", "import", "__import__", "importlib.import_module", "process.getBuiltinModule", "module.require":
		return (*site).require
	case "getattr", "Reflect.get":
		return func(s *site) value { return s.lookUp(s.args.get(0), s.args.get(1), s.at-1) }
	case "list", "tuple", "set", "sorted", "enumerate":
		return func(s *site) value { return s.args.get(0).iterated() }
	case "vars", "util.promisify", "promisify", "Promise.resolve", "Promise.all", "asyncio.run",
		"Object.freeze", "copy.deepcopy", "structuredClone", "contextlib.closing", "ssl.wrap_socket":
		return func(s *site) value { return s.args.get(0) }
	case "Promise":
		return (*site).promise
	case "functools.partial":
		return func(s *site) value {
			defer s.skipCallbacks()
			return partial(s.args.get(0), s.args.from(1))
		}
	case "setattr", "Reflect.set":
		return func(s *site) value {
			if holder := s.args.get(0); holder.object != nil {
				holder.set(s.arg(1).String(), s.args.get(2))
			}
			return value{}
		}
	case "threading.Thread", "threading.Timer", "multiprocessing.Process", "map":
		return func(s *site) value {
			if result, forwards := s.forward(); forwards {
				return result
			}
			return plain(flow.Tainted(s.args.taint).Or(s.args.get(1, "args").element().Value))
		}

	case "eval", "exec", "execfile", "Function", "vm.runInThisContext", "vm.runInNewContext", "vm.runInContext", "vm.Script", "vm.compileFunction":
		return (*site).eval
	case "pickle.loads", "pickle.load", "pickle.Unpickler", "marshal.loads", "marshal.load", "jsonpickle.decode", "yaml.unsafe_load", "yaml.unsafe_load_all":
		return (*site).unpickle
	case "yaml.load", "yaml.load_all":
		return (*site).loadYAML
	case "runpy.run_path", "os.startfile", "child_process.fork", "ctypes.CDLL", "ctypes.cdll.LoadLibrary", "importlib.util.spec_from_file_location":
		return (*site).runFile
	case "os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput", "commands.getoutput", "asyncio.create_subprocess_shell",
		"child_process.exec", "pexpect.run", "pexpect.spawn", "$", "zx.$", "Bun.$", "bun.$", "execa.execaCommand":
		return (*site).shell
	case "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen", "pty.spawn",
		"asyncio.create_subprocess_exec", "os.execl", "os.execlp", "os.execv", "os.execvp", "os.execve", "os.execvpe",
		"child_process.spawn", "child_process.execFile", "spawn", "execFile", "execa", "execa.execa", "Bun.spawn":
		return (*site).start
	case "os.chdir", "process.chdir":
		return func(s *site) value { s.machine.ChangeFolder(s.place(), s.arg(0)); return value{} }
	case "os.dup2":
		return func(s *site) value { s.attach(s.arg(0).Taint); return value{} }
	case "sys.exit", "exit", "process.exit", "os._exit":
		return func(s *site) value { s.accept(";"); s.left = true; return value{} }

	case "fetch", "fetch.fetch", "undici.fetch", "urllib.request.urlopen", "urllib.urlopen", "urlopen", "urllib.request.Request", "http.get", "http.request",
		"axios", "got", "ky", "request", "needle", "$.ajax", "urllib.request.build_opener().open", "navigator.sendBeacon", "webbrowser.open", "WebSocket", "ws", "websockets.connect", "websocket.create_connection":
		return (*site).request
	case "urllib.request.urlretrieve", "urllib.urlretrieve", "urlretrieve", "wget.download":
		return (*site).download
	case "http.client.HTTPConnection", "http.client.HTTPSConnection", "smtplib.SMTP", "smtplib.SMTP_SSL", "ftplib.FTP", "XMLHttpRequest":
		return (*site).client
	case "socket.socket", "socket.create_connection", "net.Socket", "net.connect", "net.createConnection", "dgram.createSocket":
		return (*site).socket
	case "http.createServer":
		return func(s *site) value { return s.origin(flow.Request, "a web request") }
	case "net.createServer":
		return func(s *site) value {
			return opened(socketHandle, flow.Text(flow.Anyone), s.machine.Connect(s.place(), flow.Text(flow.Anyone), nil))
		}
	case "getpass.getpass", "input", "raw_input", "prompt":
		return (*site).ask
	case "socket.gethostbyname", "socket.getaddrinfo", "dns.lookup", "dns.resolve", "dns.resolve4", "dns.resolveTxt", "dns.resolver.resolve":
		return func(s *site) value { return plain(s.machine.LookUp(s.place(), s.arg(0))) }

	case "open", "os.open", "io.open", "codecs.open", "aiofiles.open", "gzip.open", "fs.open":
		return func(s *site) value { return s.openFile(s.arg(0, "file"), s.arg(1, "mode")) }
	case "fs.createWriteStream":
		return func(s *site) value { return s.openFile(s.arg(0), flow.Text("w")) }
	case "winreg.OpenKey", "winreg.CreateKey", "winreg.OpenKeyEx":
		return func(s *site) value { return plain(s.arg(1)) }
	case "winreg.SetValueEx":
		return func(s *site) value { s.machine.WriteFile(s.place(), s.arg(0), s.arg(4)); return value{} }
	case "zipfile.ZipFile", "tarfile.open":
		return (*site).archive
	case "tempfile.NamedTemporaryFile", "tempfile.mktemp", "tempfile.mkstemp":
		return (*site).temporaryFile
	case "fs.readFile", "fs.createReadStream", "fs.readJson", "Bun.file", "Deno.readTextFile", "sqlite3.connect", "sqlite3.Database", "dotenv.dotenv_values":
		return func(s *site) value { return plain(s.machine.ReadFile(s.place(), s.arg(0))) }
	case "fs.writeFile", "fs.appendFile", "fs.outputFile", "Bun.write", "Deno.writeTextFile":
		return func(s *site) value { s.machine.WriteFile(s.place(), s.arg(0), s.arg(1)); return value{} }
	case "shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree", "shutil.move", "os.rename", "os.symlink", "fs.copyFile", "fs.cp", "fs.copy", "fs.rename":
		return (*site).copyFile
	case "json.dump", "yaml.dump", "shutil.copyfileobj", "stream.pipeline", "pipeline":
		return func(s *site) value { s.writeInto(s.arg(0), s.args.get(1)); return plain(s.arg(0)) }
	case "shutil.rmtree", "os.remove", "os.unlink", "fs.rm", "fs.rmdir", "fs.unlink", "fs.remove", "rimraf", "rimraf.sync":
		return func(s *site) value { s.machine.Delete(s.place(), s.arg(0)); return value{} }
	case "os.walk", "os.listdir", "os.scandir", "glob.glob", "glob.iglob", "glob.sync", "fs.readdir":
		return func(s *site) value { return plain(flow.List(s.place(), s.arg(0))) }
	case "os.path.join", "path.join", "path.resolve", "pathlib.Path", "Path", "os.path.expanduser", "os.path.expandvars", "os.path.abspath", "os.path.realpath":
		return func(s *site) value { return plain(flow.Join(flatten(s.args.items), "/")) }
	case "os.homedir", "pathlib.Path.home", "Path.home":
		return func(*site) value { return text("~") }
	case "os.tmpdir", "tempfile.gettempdir":
		return func(*site) value { return text("/tmp") }
	case "os.getenv", "os.getenvb":
		return func(s *site) value {
			return s.lookUp(external("os.environ"), s.args.get(0), s.at-1).or(s.args.get(1, "default"))
		}
	case "print", "console.log", "sys.stdout.write", "process.stdout.write", "pprint.pprint":
		return (*site).print
	}
	return conversion(name)
}

// conversion is the table of functions that only turn data into other data, or tell something about the user.
func conversion(name string) func(*site) value {
	switch strings.TrimSuffix(name, "Sync") {
	case "base64.b64decode", "base64.urlsafe_b64decode", "base64.standard_b64decode", "base64.decodebytes", "binascii.a2b_base64", "b64decode", "atob":
		return func(s *site) value { return s.decodeAs("base64", s.arg(0)) }
	case "bytes.fromhex", "bytearray.fromhex", "binascii.unhexlify", "base64.b16decode":
		return func(s *site) value { return s.decodeAs("hex", s.arg(0)) }
	case "Buffer.from", "Buffer", "codecs.decode":
		return func(s *site) value { return s.decodeAs(s.arg(1, "encoding").String(), s.arg(0)) }
	case "base64.b32decode", "base64.b85decode", "base64.a85decode", "zlib.decompress", "gzip.decompress", "bz2.decompress", "lzma.decompress",
		"zlib.inflate", "zlib.inflateRaw", "zlib.gunzip", "zlib.unzip", "zlib.brotliDecompress", "unescape":
		return func(s *site) value { return plain(flow.Decode(s.place(), "with "+s.name, s.arg(0), nil)) }
	case "chr", "String.fromCharCode", "String.fromCodePoint", "bytes", "bytearray":
		return (*site).characters
	case "base64.b64encode", "base64.urlsafe_b64encode", "base64.b32encode", "binascii.hexlify", "btoa", "zlib.compress", "gzip.compress", "codecs.encode":
		return func(s *site) value { return plain(flow.Encode(s.place(), s.name, s.arg(0))) }
	case "str", "String", "repr", "compile", "textwrap.dedent", "shlex.quote", "URL", "encodeURIComponent", "encodeURI",
		"urllib.parse.quote", "urllib.parse.quote_plus", "os.fspath":
		return func(s *site) value { return plain(s.arg(0)) }
	case "url.format":
		return func(s *site) value { return plain(s.address(nil).With(s.args.taint)) }
	case "shlex.split":
		return func(s *site) value {
			command := s.arg(0)
			s.skipCallbacks()
			return s.split(command)
		}
	case "json.loads", "json.load", "JSON.parse", "yaml.safe_load":
		return func(s *site) value { return plain(s.arg(0).Blurred()) }
	case "json.dumps", "JSON.stringify", "urllib.parse.urlencode", "querystring.stringify", "URLSearchParams",
		"Object.entries", "Object.values", "Object.assign", "Object.fromEntries", "Buffer.concat", "Blob":
		return func(s *site) value { return tainted(s.args.taint) }
	case "Object.keys":
		return func(s *site) value { return keys(s.args.get(0)) }
	case "datetime.datetime", "datetime.date", "datetime", "date", "Date.parse", "Date.UTC", "datetime.datetime.fromisoformat", "datetime.date.fromisoformat", "datetime.datetime.strptime":
		return (*site).date
	case "io.BytesIO", "io.StringIO":
		return func(s *site) value { return opened(bufferHandle, flow.Value{}, flow.Tainted(s.args.taint)) }
	case "Map":
		return func(s *site) value { return value{object: s.pairs(s.args.get(0))} }
	case "dict":
		return func(s *site) value {
			if s.args.get(0).list() != nil {
				return value{object: s.pairs(s.args.get(0))}
			}
			return value{fullName: s.args.get(0).fullName, object: s.args.from(len(s.args.items))}
		}
	case "ord":
		return func(s *site) value { return s.characterCode(s.arg(0)) }
	case "int", "parseInt":
		return func(s *site) value {
			if s.arg(1).String() == "16" {
				return s.characterCode(s.arg(0))
			}
			return tainted(s.args.taint.Only(flow.Clock))
		}
	case "len", "bool", "float", "isinstance", "type", "hash", "any", "all", "sum", "Boolean", "Number", "Buffer.byteLength",
		"os.path.exists", "os.path.isfile", "os.path.isdir", "os.path.basename", "os.path.getsize", "os.stat", "fs.exists", "fs.stat", "path.basename":
		return func(s *site) value { return tainted(s.args.taint.Only(flow.Clock)) }
	}
	if origin, what := revealing(name); origin != 0 {
		return func(s *site) value {
			if name == "Date" && len(s.args.items) > 0 {
				return s.date()
			}
			return s.origin(origin, what)
		}
	}
	if isClient(name) {
		return (*site).request
	}
	return nil
}

func revealing(name string) (flow.Origin, string) {
	switch name {
	case "socket.gethostname", "socket.getfqdn", "platform.node", "os.hostname", "os.uname", "platform.uname":
		return flow.Identity, "the machine's name"
	case "getpass.getuser", "os.getlogin", "os.userInfo":
		return flow.Identity, "the user's name"
	case "os.networkInterfaces", "uuid.getnode", "dns.getServers":
		return flow.Identity, "the machine's addresses"
	case "datetime.datetime.now", "datetime.now", "datetime.datetime.utcnow", "datetime.utcnow", "datetime.date.today", "date.today",
		"time.time", "time.localtime", "time.strftime", "Date", "Date.now":
		return flow.Clock, "the date"
	case "pyperclip.paste", "clipboardy.read", "clipboardy.readSync", "navigator.clipboard.readText", "win32clipboard.GetClipboardData":
		return flow.Captured, "the clipboard"
	case "PIL.ImageGrab.grab", "ImageGrab.grab", "pyautogui.screenshot", "screenshot-desktop":
		return flow.Captured, "the screen"
	case "pynput.keyboard.Listener", "keyboard.Listener", "keyboard.on_press", "keyboard.on_release", "keyboard.hook", "keyboard.record", "iohook.on":
		return flow.Keystrokes, "every key that is pressed"
	case "browser_cookie3.load", "browser_cookie3.chrome", "browser_cookie3.firefox", "browser_cookie3.edge", "win32crypt.CryptUnprotectData":
		return flow.Credential, "the browser's saved logins"
	}
	return 0, ""
}
