from ferrule import *
from ferrule._api.output import *
from ferrule._values.cell import *
