from ferrule._api.dynamic import *
from ferrule.dynamic import *
