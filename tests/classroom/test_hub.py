"""Two students on a real JupyterHub, on loopback, with one shared installation."""

import json
import os
import secrets
import subprocess
import urllib.request
import uuid

from websocket import create_connection

from support import PATIENCE, TARGET, TOOLS, server, wait_until

PROXY = "configurable-http-proxy@5.3.0"


def install_proxy():
    folder = TARGET / "hub-proxy"
    program = folder / "node_modules/.bin/configurable-http-proxy"
    if not program.exists():
        subprocess.run(
            [server.require("npm"), "install", "--no-audit", "--prefix", folder, PROXY], check=True
        )
    return program


class Student:
    def __init__(self, name, port, token):
        self.base, self.headers = f"127.0.0.1:{port}", {"Authorization": f"token {token}"}
        self.ask("POST", f"hub/api/users/{name}/server")
        wait_until(lambda: self.ask("GET", f"hub/api/users/{name}")["server"], f"{name}'s server is ready")
        kernel = self.ask("POST", f"user/{name}/api/kernels", {"name": "cutaway"})["id"]
        url = f"ws://{self.base}/user/{name}/api/kernels/{kernel}/channels"
        self.socket = create_connection(url, PATIENCE, header=self.headers, http_no_proxy=["127.0.0.1"])

    def ask(self, method, path, body=None):
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(f"http://{self.base}/{path}", data, self.headers, method=method)
        with server.DIRECT.open(request, timeout=PATIENCE) as response:
            return json.loads(response.read() or "null")

    def run(self, code):
        """The cell's value, or its error's message."""
        header = {
            "msg_id": uuid.uuid4().hex,
            "msg_type": "execute_request",
            "session": "test",
            "version": "5.3",
        }
        message = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
        self.socket.send(json.dumps(message | {"content": {"code": code, "stop_on_error": False}}))
        while (reply := json.loads(self.socket.recv()))["msg_type"] not in ("execute_result", "error"):
            pass
        return reply["content"].get("evalue") or reply["content"]["data"]["text/plain"]


def test_two_students_on_a_hub(command, tmp_path):
    command("install", "--prefix", "shared")
    port, token = server.free_port(), secrets.token_hex(16)
    config = {
        "JupyterHub": {
            "bind_url": f"http://127.0.0.1:{port}",
            "hub_bind_url": f"http://127.0.0.1:{server.free_port()}",
            "authenticator_class": "null",
            "spawner_class": "simple",
            "services": [{"name": "teacher", "api_token": token}],
            "load_roles": [
                {
                    "name": "teacher",
                    "services": ["teacher"],
                    "scopes": ["admin:users", "servers", "access:servers"],
                }
            ],
        },
        "Authenticator": {"allowed_users": ["first", "second"]},
        "ConfigurableHTTPProxy": {
            "command": [str(install_proxy())],
            "api_url": f"http://127.0.0.1:{server.free_port()}",
        },
        "SimpleLocalProcessSpawner": {"home_dir_template": str(tmp_path / "home of {username}")},
        "Spawner": {
            "args": ["--allow-root"],
            "start_timeout": PATIENCE,
            "http_timeout": PATIENCE,
            "environment": {
                "PATH": os.environ["PATH"],
                "JUPYTER_PATH": str(tmp_path / "shared/share/jupyter"),
                "CUTAWAY_MAX_HEAP": "32",
            },
        },
    }
    (tmp_path / "hub.json").write_text(json.dumps(config))
    with server.running(
        [TOOLS / "jupyterhub", "-f", "hub.json"], f"http://127.0.0.1:{port}/hub/api", cwd=tmp_path
    ):
        first, second = (Student(name, port, token) for name in ["first", "second"])
        assert first.run("const mine = (n) => n + 1; mine(1)\n%optimize mine\n%emit mine\nmine(41)") == "42"
        assert second.run("typeof mine") == "'undefined'"
        assert "32 MiB" in second.run("const all = []; for (;;) all.push(new Array(9999).fill(0))")
        assert (first.run("mine(1)"), second.run("1 + 2")) == ("2", "3")
