"""One reader for each kind of file, and the steps that they share. `store.reading` is the way in."""
