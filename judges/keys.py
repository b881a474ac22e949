"""The buyer's key pair, as two one-line files. Each says which half it is, so that neither is taken for the other."""

import os
from pathlib import Path

from nacl.public import PrivateKey, PublicKey

from scoring.errors import InputError


def create(stem: Path) -> tuple[Path, Path]:
    """Write STEM.key, which only its owner can read, and STEM.pub."""
    secret, public = Path(f"{stem}.key"), Path(f"{stem}.pub")
    for path in (secret, public):
        if path.exists():
            raise InputError(f"{path} exists, and bids may be sealed to it. Choose another name with --out.")
    key = PrivateKey.generate()
    with os.fdopen(os.open(secret, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(f"crossfoot-secret-key {bytes(key).hex()}\n")
    public.write_text(f"crossfoot-public-key {bytes(key.public_key).hex()}\n")
    return secret, public


def read_public(path: Path) -> PublicKey:
    return PublicKey(_read(path, "public", ".pub"))


def read_secret(path: Path) -> PrivateKey:
    return PrivateKey(_read(path, "secret", ".key"))


def _read(path: Path, half: str, suffix: str) -> bytes:
    try:
        label, digits = path.read_text(encoding="utf-8-sig").split()
        if label == f"crossfoot-{half}-key" and len(digits) == 2 * PublicKey.SIZE:
            return bytes.fromhex(digits)
    except ValueError:
        pass
    raise InputError(f"{path} is not a {half} key. Give the {suffix} file that `crossfoot keygen` wrote.")
