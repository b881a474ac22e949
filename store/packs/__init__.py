"""Packs: an audit as files that anyone can check, and the checking of them and of the store."""
