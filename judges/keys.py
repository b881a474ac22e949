"""The buyer's key pair, as two one-line files. Each says which half it is, so that neither is taken for the other."""

from pathlib import Path

from nacl.public import PrivateKey, PublicKey

from scoring.errors import InputError


def new_pair() -> tuple[bytes, bytes]:
    """What the secret key's file holds, and what the public key's does."""
    key = PrivateKey.generate()
    return _line("secret", key), _line("public", key.public_key)


def read_public(path: Path) -> PublicKey:
    return PublicKey(_read(path, "public", ".pub"))


def read_secret(path: Path) -> PrivateKey:
    return PrivateKey(_read(path, "secret", ".key"))


def _line(half: str, key: PrivateKey | PublicKey) -> bytes:
    return f"crossfoot-{half}-key {bytes(key).hex()}\n".encode()


def _read(path: Path, half: str, suffix: str) -> bytes:
    try:
        label, digits = path.read_text(encoding="utf-8-sig").split()
        if label == f"crossfoot-{half}-key" and len(digits) == 2 * PublicKey.SIZE:
            return bytes.fromhex(digits)
    except ValueError:
        pass
    raise InputError(f"{path} is not a {half} key. Give the {suffix} file that `crossfoot keygen` wrote.")
