from ferrule import *
from ferrule._api.config import *
