from html import escape
from scoring.summary import answer


def report(audit, loads, scope, decisions):
    return f"<!doctype html><meta charset=utf-8><title>Audit report</title><h1>Audit report</h1><p>{escape(answer(audit))}</p>"
