"""Totals and ranks as an analyst would compute them without Crossfoot: `python -m PEER DATA_FOLDER OUTPUT`."""
