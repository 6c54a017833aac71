from ferrule import *
from ferrule._api.hooks import *
