from ferrule._values.types import *
