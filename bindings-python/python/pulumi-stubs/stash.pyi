from ferrule import *
from ferrule._api.builtin import *
