from ferrule import deprecated as deprecated
