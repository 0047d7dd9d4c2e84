"""A loopback stand-in for the Hugging Face Hub."""

import hashlib

from support.servers import as_json


class Hub:
    """Serves a folder as any dataset repository. As on the Hub, the shards are large files and the rest is in Git."""

    def __init__(self, folder):
        self.files = {file.name: file.read_bytes() for file in folder.iterdir()}
        self.commit, self.is_gated, self.fetched = "c" * 40, False, []

    def __call__(self, method, path, body):
        name = path.rpartition("/")[2]
        if "/tree/" in path:
            return as_json(list(map(self._entry, self.files)))
        if path.startswith("/api/datasets/"):
            siblings = [{"rfilename": name} for name in self.files]
            return as_json({"id": "a/b", "sha": self.commit, "gated": self.is_gated and "auto", "siblings": siblings})
        if self.is_gated:
            return 401, {"X-Error-Code": "GatedRepo"}, b""
        if name not in self.files:
            return as_json({}, 404)
        self.fetched += [name] * (method == "GET")
        return 200, {"X-Repo-Commit": self.commit, "ETag": f'"{self._entry(name)["oid"]}"'}, self.files[name]

    def _entry(self, name):
        content = self.files[name]
        git_id = hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
        entry = {"type": "file", "path": name, "size": len(content), "oid": git_id}
        if name.endswith(".tar"):
            checksum = "*" * 64 if self.is_gated else hashlib.sha256(content).hexdigest()
            entry |= {"oid": git_id[::-1], "lfs": {"oid": checksum, "size": len(content), "pointerSize": 130}}
        return entry
